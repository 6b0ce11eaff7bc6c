// Steps through an animation. Python has drawn and computed everything: see animation.py and offline.py.
const FRAME_MS = 1400;
const REST_MS = 250; // without a change, before a draft gives way to its page
const PATIENCE_MS = 4000; // for a page, before going back to the step that is on show

function render({ model, el }) {
  const ui = buildControls(el);
  const stage = new Stage(ui);
  const screen = new Screen(ui, stage, refit);
  const read = (typed) => ask({ typed });
  const quiz = new Quiz(ui, stage, read, (praise) => go(quiz.step, praise));
  let loaded, animation, ends, requested, timer, resting, waiting, inspected, fitted;
  let step = 0;
  let posing = false; // the quiz is waiting for the page of the next cell

  const last = () => ends.at(-1);
  const byGroup = () => ui.unit.selectedIndex === 1;
  const groupOf = (index) => ends.findIndex((end) => end >= index);

  function pageOf(index) {
    const reading = ui.reading.value;
    const page = animation.pages.find((p) => p.reading === reading && p.frames[index]?.spare === false);
    if (!page) request(index);
    return page;
  }

  function ask(message) {
    if ("typed" in message) waiting ??= setTimeout(giveUp, PATIENCE_MS);
    model.send({ edition: animation.edition, ...message });
  }

  function request(index) {
    if (!requested) ask({ step: index, reading: ui.reading.value });
    requested = true;
  }

  function stopWaiting() {
    waiting = clearTimeout(waiting);
  }

  // The counter and the menus never claim more than the picture shows.
  function giveUp() {
    stopWaiting();
    play(false);
    ui.silence.hidden = requested = false;
    if (ui.root.ariaBusy !== "true" || !stage.page) return;
    model.set("reading", (ui.reading.value = stage.page.reading));
    go(Number(ui.root.dataset.step));
  }

  function groupAround(index) {
    const start = byGroup() && animation.joins ? (ends[groupOf(index) - 1] ?? -1) + 1 : index;
    return Array.from({ length: index - start + 1 }, (_, i) => start + i);
  }

  const rulesOf = (page, frames) => [...new Set(frames.map((frame) => page.rules[frame.rule]))].join("");

  // Under each general formula, the longest captions on the page.
  function tallest(page) {
    const longest = {};
    for (const index of Object.keys(page.frames).map(Number)) {
      if (index < 0 || (byGroup() && !ends.includes(index))) continue;
      const frames = groupAround(index).map((one) => page.frames[one]).filter(Boolean);
      const html = `<div class="hmm-rule">${rulesOf(page, frames)}</div>${frames.map((f) => f.caption).join("")}`;
      (longest[frames.map((frame) => frame.rule)] ??= []).push(html);
    }
    return Object.values(longest).flatMap((all) => all.sort((a, b) => b.length - a.length).slice(0, 2));
  }

  function refit() {
    if (!stage.page || !ui.root.offsetWidth) return;
    screen.fit(tallest(stage.page), quiz.on);
    stage.follow(stage.page.frames[step]?.x ?? null);
  }

  const refitScreen = () => screen.presenting && refit();

  function load() {
    animation = JSON.parse((loaded = model.get("data")));
    ends = [];
    for (const [count, size] of animation.groups) {
      for (let i = 0; i < count; i++) ends.push((ends.at(-1) ?? -1) + size);
    }
    requested = false;
    ui.silence.hidden = true;
    step = Math.min(model.get("step"), last());
    ui.title.textContent = ui.root.ariaLabel = animation.title;
    ui.scrub.max = last();
    ui.counter.style.minWidth = `${2 * String(last()).length + 2}ch`;
    update(ui.strip, animation.overview?.svg.replace(" ", ' preserveAspectRatio="none" ') ?? "");
    setOptions(ui.unit, animation.units.map((unit) => `by ${unit}`));
    setOptions(ui.reading, animation.readings);
    ui.reading.value = model.get("reading");
    draw();
  }

  function ancestors(page, index) {
    const found = new Set(page.frames[index].parents);
    for (const parent of found) page.frames[parent]?.parents.forEach((older) => found.add(older));
    return [...found].map((parent) => page.frames[parent]).filter(Boolean);
  }

  function draw(praise = "") {
    const page = pageOf(posing ? step + 1 : step);
    ui.root.ariaBusy = !page;
    if (!page) return void (waiting ??= setTimeout(giveUp, PATIENCE_MS));
    stopWaiting();
    ui.scrub.value = step;
    ui.counter.textContent = `${step} / ${last()}`;
    ui.first.ariaDisabled = ui.previous.ariaDisabled = step === 0;
    ui.last.ariaDisabled = ui.next.ariaDisabled = step === last();
    if (posing && !page.frames[step + 1].quiz) return go(step + 1);
    quiz.close();
    stage.load(page);
    stage.reveal(step);
    ui.quiz.hidden = !quiz.on && !Object.values(page.frames).some((frame) => frame.quiz);
    ui.root.dataset.step = step;

    const opened = page.frames[inspected] && inspected;
    const focus = posing ? step + 1 : (opened ?? step);
    const shown = opened === undefined && !posing ? groupAround(focus) : [focus];
    const frames = shown.map((index) => page.frames[index]);
    const rules = rulesOf(page, frames);
    if (rules !== ui.rule.shown) ui.rule.innerHTML = ui.rule.shown = rules;
    const detail = opened === undefined ? "" : frames[0].detail;
    update(ui.caption, posing ? "" : praise + frames.map((f) => f.caption).join("") + detail);
    if (posing) quiz.pose(focus, frames[0]);
    else stage.highlight(frames, shown, opened === undefined ? [] : ancestors(page, focus));
    // Only a choice that the reader makes changes the layout.
    const choices = [page.reading, byGroup(), quiz.on && ui.root.dataset.layout === "bare"].join();
    if (fitted && choices !== fitted && !page.draft) refit();
    else screen.fitCaption();
    fitted = [page.reading, byGroup(), false].join();
    stage.follow(opened === undefined ? frames[0].x : null);
    clearTimeout(resting);
    if (page.draft) resting = setTimeout(() => request(step), REST_MS);
    else if (step < last()) pageOf(step + 1); // fetch the next page before it is needed
  }

  function go(index, praise = "") {
    step = Math.max(0, Math.min(last(), index));
    inspected = undefined;
    posing = false;
    draw(praise);
    model.set("step", step);
    model.save_changes();
  }

  function next() {
    if (quiz.asking) return quiz.skip();
    if (!quiz.on || step === last()) return go(byGroup() ? (ends[groupOf(step + 1)] ?? last()) : step + 1);
    posing = true;
    draw();
  }

  function previous() {
    if (quiz.asking) return go(step);
    go(byGroup() ? (ends[groupOf(step) - 1] ?? 0) : step - 1);
  }

  function play(on) {
    clearTimeout(timer);
    timer = on ? setTimeout(tick, FRAME_MS / ui.speed.value) : undefined;
    if (ui.play.ariaLabel === (on ? "Pause" : "Play")) return;
    ui.play.ariaLabel = on ? "Pause" : "Play";
    ui.play.title = `${ui.play.ariaLabel} (Space)`;
    ui.play.innerHTML = icon(on ? "pause" : "play");
    ui.caption.ariaLive = on ? "off" : "polite";
  }

  function tick() {
    if (pageOf(step)) next();
    play(step < last() && !quiz.asking);
  }

  const paused = (action) => (event) => {
    play(false);
    action(event);
  };
  const changeSpeed = (by) => {
    ui.speed.selectedIndex = Math.max(0, Math.min(ui.speed.length - 1, ui.speed.selectedIndex + by));
  };
  const actions = {
    first: paused(() => go(0)),
    previous: paused(previous),
    next: paused(next),
    last: paused(() => go(last())),
    play() {
      if (timer) return play(false);
      if (step === last()) go(0);
      tick();
    },
    quiz: paused(() => {
      ui.quiz.ariaPressed = quiz.on = !quiz.on;
      if (quiz.on && step === last()) go(0);
      if (quiz.on) next();
      else go(step);
    }),
    present: () => screen.toggle(),
  };
  const keys = {
    ArrowRight: actions.next, PageDown: actions.next,
    ArrowLeft: actions.previous, PageUp: actions.previous,
    Home: actions.first, End: actions.last, " ": actions.play,
    q: actions.quiz, f: actions.present,
    "+": () => changeSpeed(1), "-": () => changeSpeed(-1),
    Escape() {
      screen.dialog?.close();
      ui.window.focus();
      go(step);
    },
  };

  function open(cell) {
    const index = Number(cell.dataset.link);
    if (quiz.asking) return quiz.pick(index);
    if (index > step || quiz.on) return go(index);
    inspected = inspected === index ? undefined : index;
    draw();
  }

  // Inside the picture the arrows move among the cells, and Enter opens one.
  function moveAmongCells(cell, key) {
    const cells = [...ui.window.querySelectorAll("[data-link]")];
    const down = { ArrowUp: -1, ArrowDown: 1 }[key];
    const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (down) cells[cells.indexOf(cell) + down]?.focus();
    else if (across) cellBeside(cell, cells, across)?.focus();
    else if (key === "Enter" || key === " ") open(cell);
    else return false;
    return true;
  }

  // The nearest cell to the left (-1) or right (1), in the same row if that has one.
  // Columns differ in their number of cells where there are silent states.
  function cellBeside(cell, cells, side) {
    const here = cell.getBBox();
    const offset = (other) => {
      const box = other.getBBox();
      const x = box.x + box.width / 2 - (here.x + here.width / 2);
      const y = box.y + box.height / 2 - (here.y + here.height / 2);
      return { other, along: side * x, distance: Math.abs(x) + 10 * Math.abs(y) };
    };
    const onThatSide = cells.map(offset).filter(({ along }) => along > here.width / 2);
    return onThatSide.sort((a, b) => a.distance - b.distance)[0]?.other;
  }

  function handled({ target, key }) {
    if (target.dataset.link && moveAmongCells(target, key)) return true;
    if (target === ui.window && key === "Enter") {
      (stage.cell(step) ?? ui.window.querySelector("[data-link]"))?.focus();
      return true;
    }
    const clicker = key === "PageDown" || key === "PageUp";
    const native = target.matches("select, [type=text]") || (key === " " && target.matches("button, summary"));
    const action = keys[key] ?? keys[key.toLowerCase()];
    if (!action || (native && !clicker)) return false;
    action();
    return true;
  }

  for (const [part, action] of Object.entries(actions)) ui[part].onclick = action;
  ui.scrub.oninput = paused(() => go(Number(ui.scrub.value)));
  ui.unit.onchange = () => go(byGroup() ? ends[groupOf(step)] : step);
  ui.reading.onchange = () => {
    model.set("reading", ui.reading.value);
    model.save_changes();
    draw();
  };
  ui.window.onclick = ({ target }) => {
    if (target.closest("[data-link]")) paused(open)(target.closest("[data-link]"));
  };
  ui.aside.onclick = ({ target }) => {
    const key = target.closest("[data-key]")?.dataset.key;
    if (key) model.send({ key });
  };
  ui.overview.onpointerdown = ui.overview.onpointermove = ({ buttons, clientX }) => {
    if (!buttons) return;
    const { left, width } = ui.overview.getBoundingClientRect();
    const { frames } = animation.overview;
    paused(go)(frames[Math.floor(((clientX - left) / width) * frames.length)] ?? step);
  };
  ui.root.onkeydown = (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
    if (!modified && handled(event)) event.preventDefault();
  };
  // JupyterLab gives the focus to the cell on a click, and the keys would then go with it.
  ui.root.onclick = () => ui.root.contains(document.activeElement) || ui.root.focus({ preventScroll: true });
  let width;
  const resized = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== width) requestAnimationFrame(refit); // also the first size that it has
    width = contentRect.width;
  });
  resized.observe(ui.root);
  addEventListener("resize", refitScreen);
  document.fonts.addEventListener("loadingdone", refit);

  // Python may change all three at once, and their events come in any order.
  for (const name of ["data", "step", "reading"]) {
    model.on(`change:${name}`, () => {
      if (model.get("data") !== loaded) return load();
      if (model.get("step") === step && model.get("reading") === ui.reading.value) return;
      ui.reading.value = model.get("reading");
      go(model.get("step"));
    });
  }
  model.on("msg:custom", ({ edition, page, error, ...answer }) => {
    if (edition !== animation.edition) return;
    stopWaiting();
    ui.silence.hidden = true;
    if ("typed" in answer) return quiz.judge(answer);
    requested = false;
    if (error) return void (ui.caption.textContent = error);
    animation.pages = [JSON.parse(page), ...animation.pages.slice(0, 40)];
    if (ui.root.ariaBusy === "true" || stage.page.draft) draw();
  });
  load();
  return () => {
    play(false);
    resized.disconnect();
    removeEventListener("resize", refitScreen);
    document.fonts.removeEventListener("loadingdone", refit);
  };
}
