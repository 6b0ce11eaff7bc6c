// Quiz mode: before a cell is revealed, ask which cells feed it, and then its value.
const NUMBER = /^(-?(?:\d+\.?\d*|\.\d+))(?:\/(\d+\.?\d*)|(?:e|[x×*·]10\^)(-?\d+))?(%)?$/;
const CLOSE_ENOUGH = 0.007; // of the leading digit's place: three significant figures, and a little

// As [mantissa, exponent], because an answer can be too small for a float.
function readNumber(text) {
  const tidy = text.toLowerCase().replace(/\s/g, "").replace(",", ".").replaceAll("−", "-");
  const [, top, bottom = 1, exponent = 0, percent] = NUMBER.exec(tidy) ?? [];
  return top && [top / bottom, exponent - (percent ? 2 : 0)];
}

function agrees([typed, typedPower], [right, rightPower]) {
  if (right === 0) return typed === 0;
  const place = 10 ** Math.floor(Math.log10(Math.abs(right)));
  return Math.abs(typed * 10 ** (typedPower - rightPower) - right) <= CLOSE_ENOUGH * place;
}

class Quiz {
  constructor(ui, stage, reveal) {
    Object.assign(this, { ui, stage, reveal, on: false, chosen: new Set() });
    ui.reveal.onclick = () => this.skip();
    ui.question.onsubmit = (event) => {
      event.preventDefault();
      this.check();
    };
  }

  pose(step, frame) {
    const [name, feeders, value] = frame.quiz;
    Object.assign(this, { step, frame, name, feeders, value, asking: true });
    this.ui.question.hidden = false;
    this.ui.guess.value = "";
    if (feeders.length) this.askFeeders();
    else this.askValue();
  }

  close() {
    if (this.ui.question.contains(document.activeElement)) this.ui.root.focus({ preventScroll: true });
    this.choose([]);
    this.asking = false;
    this.ui.question.hidden = true;
  }

  askFeeders() {
    this.picking = true;
    this.ui.guess.hidden = true;
    this.ui.prompt.innerHTML = `Which cells feed ${this.name}? Click them.`;
    this.say("");
    this.stage.highlight([], [this.step]);
  }

  askValue(praise = "") {
    this.picking = false;
    this.choose([]);
    this.ui.guess.hidden = !this.value;
    this.ui.prompt.innerHTML = `${praise}What is ${this.name}?`;
    this.say("");
    this.stage.highlight([this.frame], [this.step]);
  }

  pick(step) {
    if (!this.picking) return;
    const others = [...this.chosen].filter((other) => other !== step);
    this.choose(this.chosen.has(step) ? others : [...others, step]);
  }

  choose(steps) {
    for (const step of this.chosen) this.stage.cell(step)?.removeAttribute("aria-pressed");
    this.chosen = new Set(steps);
    for (const step of steps) this.stage.cell(step).setAttribute("aria-pressed", "true");
  }

  skip() {
    if (this.picking) this.askValue();
    else this.reveal("");
  }

  check() {
    const same = (set) => set.length === this.chosen.size && set.every((s) => this.chosen.has(s));
    const typed = readNumber(this.ui.guess.value);
    if (this.picking && this.feeders.some(same)) {
      this.askValue('<span class="hmm-good">✓ Right.</span> ');
      this.ui.guess.focus();
    } else if (this.picking) this.say("✗ Not those. Which cells have an edge to it?");
    else if (!this.value) this.reveal("");
    else if (!typed) this.say("Type a number, such as 0.06, 3/50 or 6e-2.");
    else if (agrees(typed, readNumber(this.value))) this.reveal('<p class="hmm-good">✓ Right.</p>');
    else this.say("✗ Not quite. Give three significant figures, or reveal it.");
  }

  say(message) {
    this.ui.verdict.textContent = message;
  }
}
