function render({ model, el }) {
  el.classList.add("hmm", "mathjax_ignore");
  if (model.get("announce")) el.setAttribute("aria-live", "polite");

  const keyOf = (node) => node?.closest?.("[data-key]")?.dataset.key;
  const draw = () => {
    const focused = el.contains(document.activeElement) && keyOf(document.activeElement);
    el.innerHTML = model.get("html");
    if (focused) el.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  };
  const report = (event) => keyOf(event.target) && model.send({ key: keyOf(event.target) });

  keepKeysFromNotebook(el);
  el.addEventListener("click", report);
  el.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || event.target.role !== "button") return;
    event.preventDefault();
    report(event);
  });
  model.on("change:html", draw);
  draw();
}

export default { render };
