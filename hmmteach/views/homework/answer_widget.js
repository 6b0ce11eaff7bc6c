// The page's half of `AnswerWidget` in answer_widget.py.
function render({ model, el }) {
  el.classList.add("hmm", "mathjax_ignore");
  el.tabIndex = -1; // so that a click beside a box leaves the keys here, and not with the notebook
  keepKeysFromNotebook(el);
  easeTyping(el, (question) => question.querySelector('[data-act="check"]')?.click());

  const one = (selector) => el.querySelector(selector);
  const boxes = (within = el) => boxesIn(within);
  const boxOf = (field) => field.dataset.box;
  const problem = () => one("[data-problem]")?.dataset.problem;
  let inFile = { saved: {}, notes: {} }; // Python's latest word on the open problem
  let notes = {}; // on how each box was read: those on show
  let latestQuestion = null; // the last to have had the focus

  const keeper = new Keeper(model, {
    root: el,
    about: () => ({ problem: problem() }),
    redraw() {
      keeper.fill(boxes(), problem(), boxOf, (field) => inFile.saved[boxOf(field)] ?? "").forEach(unjudge);
      notes = inFile.notes;
      showNotes();
    },
    // The foot of a long problem is out of sight.
    place(isUrgent) {
      const home = (isUrgent && el.contains(latestQuestion) && latestQuestion.lastElementChild) || one(".hmm-desk");
      if (home && keeper.line.parentNode !== home) home.append(keeper.line);
    },
  });

  function mark(field, outcome, sign) {
    field.parentNode.dataset.outcome = outcome;
    field.nextSibling.textContent = sign;
    field.setAttribute("aria-invalid", ["wrong", "unreadable"].includes(outcome));
  }

  // A later answer may have been judged by this one, so only what is right by itself stands.
  function unjudge(changed) {
    for (const question of el.querySelectorAll("[data-part]")) {
      const stands = (field) => field !== changed && field.parentNode.dataset.outcome === "right";
      const doubtful = boxes(question).filter((field) => !stands(field));
      if (!doubtful.length) continue;
      for (const field of doubtful) mark(field, "", "");
      const said = question.querySelector(".hmm-feedback");
      const helps = question.contains(changed) && said?.querySelector(".hmm-bad");
      if (helps) said.classList.add("hmm-stale");
      else said?.remove();
    }
  }

  // Under each question: how the box in focus was read, or else the first that cannot be.
  function showNotes() {
    for (const question of el.querySelectorAll("[data-part]")) {
      const fields = boxes(question), read = (field) => notes[field?.dataset.box] ?? ["", false];
      const focused = fields.find((field) => field === document.activeElement && read(field)[0]);
      const unread = fields.find((field) => read(field)[1]);
      const [text, bad] = read(focused ?? unread ?? (fields.length === 1 ? fields[0] : null));
      const line = question.querySelector(".hmm-how-read");
      if (line.textContent !== text) line.textContent = text;
      line.classList.toggle("hmm-bad", bad);
      for (const field of fields) {
        if (read(field)[1]) mark(field, "unreadable", "?");
        else if (field.parentNode.dataset.outcome === "unreadable") mark(field, "", "");
      }
    }
  }

  function receive(message) {
    if (message.problem !== problem()) return;
    if (message.saved) inFile = message;
    const overtaken = ([name, text]) => one(`[data-box="${name}"]`).value !== text;
    if (Object.entries(message.checked ?? {}).some(overtaken)) return;
    for (const [name, [outcome, sign]] of Object.entries(message.cells ?? {})) {
      mark(one(`[data-box="${name}"]`), outcome, sign);
    }
    for (const [selector, html] of Object.entries(message.patches ?? {})) {
      const focused = one(selector).contains(document.activeElement) && controlInFocus();
      one(selector).innerHTML = html;
      if (focused) (one(selector).querySelector(focused) ?? el).focus({ preventScroll: true });
    }
    if (message.reveal) setTimeout(() => el.nextElementSibling?.scrollIntoView({ block: "nearest" }), 400);
  }

  // A selector for the box or button that has the focus, by which it is found after a redraw.
  function controlInFocus() {
    const { act, index, box } = el.contains(document.activeElement) ? document.activeElement.dataset : {};
    if (box) return `[data-box="${box}"]`;
    if (index) return `[data-act="${act}"][data-index="${index}"]`;
    return act && `[data-act="${act}"]`;
  }

  function act(button) {
    if (button.getAttribute("aria-current") === "true") return;
    const shown = Object.fromEntries(boxes().map((field) => [boxOf(field), field.value]));
    const part = button.closest("[data-part]")?.dataset.part;
    keeper.send({ ...button.dataset, part, boxes: shown });
  }

  function draw() {
    const focused = controlInFocus();
    el.innerHTML = model.get("html");
    if (!problem()) return;
    one(".hmm-desk").append(keeper.line);
    inFile = { saved: JSON.parse(one("[data-problem]").dataset.typed), notes: {} };
    keeper.view.redraw();
    if (focused) (one(focused) ?? el).focus();
  }

  el.addEventListener("input", ({ target }) => {
    const asked = JSON.parse(one("[data-problem]").dataset.asked);
    keeper.type(target, problem(), boxOf(target), { asked });
    unjudge(target);
    keeper.sync();
  });
  el.addEventListener("click", ({ target }) => target.dataset.act && act(target));
  el.addEventListener("focusin", ({ target }) => {
    latestQuestion = target.closest("[data-part]") ?? latestQuestion;
    showNotes();
  });
  model.on("change:html", () => {
    draw();
    keeper.send({ act: "sync" });
  });
  model.on("msg:custom", receive);
  draw();
  keeper.send({ act: "appear" });
  return () => keeper.close();
}

export default { render };
