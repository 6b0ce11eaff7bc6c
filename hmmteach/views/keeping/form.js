// The page's half of `AnswerForm` in form.py.
const COLUMNS = 60; // a narrow notebook wraps a longer line
const MOST_ROWS = 30;

function fitRows(area) {
  let rows = 2;
  for (const line of area.value.split("\n")) rows += 1 + Math.floor(line.length / COLUMNS);
  area.rows = Math.min(rows, MOST_ROWS);
}

function render({ model, el }) {
  el.classList.add("hmm", "hmm-form", "mathjax_ignore");
  el.innerHTML = model.get("html");
  keepKeysFromNotebook(el);
  offerRules(el);
  const fields = boxesIn(el);
  const record = model.get("record");
  const boxOf = (field) => field.dataset.box;

  function redraw() {
    keeper.fill(fields, record, boxOf, (field) => model.get("texts")[boxOf(field)]);
    el.querySelectorAll("textarea").forEach(fitRows);
  }

  const about = () => ({ boxes: Object.fromEntries(fields.map((field) => [boxOf(field), field.value])) });
  const keeper = new Keeper(model, { root: el, about, redraw });
  if (fields.length) el.append(keeper.line);

  el.addEventListener("input", () => {
    // All of them, since a box that was never touched may hold an opening text.
    for (const field of fields) keeper.type(field, record, boxOf(field));
    el.querySelectorAll("textarea").forEach(fitRows);
    keeper.sync();
  });
  el.addEventListener("click", ({ target }) => target.dataset.act && keeper.send({ act: target.dataset.act }));
  el.addEventListener("keydown", ({ target, key, isComposing }) => {
    if (key === "Enter" && !isComposing && target.matches("input")) keeper.send({ act: "check" });
  });
  redraw();
  keeper.sync();
  return () => keeper.close();
}

export default { render };
