// Reports keystrokes and presses to Python, which answers with the whole form: see form.html.

// Make `node` look like `wanted` without replacing it, so that the cursor stays where it is.
function patch(node, wanted) {
  if (node.nodeName !== wanted.nodeName || node.nodeName === "svg" || !node.attributes) {
    if (!node.isEqualNode(wanted)) node.replaceWith(wanted);
    return;
  }
  for (const { name } of [...node.attributes]) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (!node.matches("input, textarea")) return patchChildren(node, wanted);
  if (node.value !== wanted.value) node.value = wanted.value;
  node.checked = wanted.checked;
}

function patchChildren(node, wanted) {
  const [have, want] = [[...node.childNodes], [...wanted.childNodes]];
  want.forEach((child, i) => (have[i] ? patch(have[i], child) : node.append(child)));
  have.slice(want.length).forEach((child) => child.remove());
}

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "hmm hmm-editor mathjax_ignore";
  root.role = "group";
  root.ariaLabel = "Model editor";
  keepKeysFromNotebook(root);
  const form = root.appendChild(document.createElement("div"));
  const named = (name) => root.querySelector(`[name="${CSS.escape(name)}"]`);
  const RECORD = "draft"; // an editor has only one
  const keeper = new Keeper(model, { root, about: () => ({}), redraw: draw });
  root.append(keeper.line);

  function draw() {
    const focused = root.contains(document.activeElement) && document.activeElement.name;
    const template = document.createElement("template");
    template.innerHTML = model.get("html");
    const fields = [...template.content.querySelectorAll("input[type=text], textarea")];
    keeper.fill(fields, RECORD, (field) => field.name, (field) => field.value);
    patchChildren(form, template.content);
    keeper.look();
    if (focused && document.activeElement.name !== focused) (named(focused) ?? named("normalise/")).focus();
  }

  root.addEventListener("input", ({ target }) => {
    if (target.dataset.action) return;
    keeper.type(target, RECORD, target.name);
    keeper.sync();
  });
  root.addEventListener("click", ({ target }) => {
    if (!target.dataset.action || target.ariaDisabled) return;
    keeper.send({ act: target.dataset.action, place: target.name.split("/")[1] });
  });
  root.addEventListener("paste", (event) => {
    const { name = "" } = event.target;
    const text = event.clipboardData.getData("text/plain");
    const several = /^(states|symbols):/.test(name) ? /[\t\n]/ : /[\t\n;|[]|\d%?,? +\.?\d|[.,/].*[,]|,.*[./]/;
    if (!name.includes(":") || !several.test(text.trim())) return;
    event.preventDefault();
    keeper.send({ act: "paste", place: name, text });
  });
  // Up, down and Enter move along a column, as in a spreadsheet.
  root.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.stopPropagation(); // Shift+Enter would run the cell, and lose the place
    const [table, , j] = event.target.name?.split(":") ?? [];
    const move = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!move || !j || event.isComposing) return;
    // A silent state has no boxes in B, so the next box may be several rows away.
    const column = [...root.querySelectorAll(`[name^="${table}:"][name$=":${j}"]`)];
    const next = column[column.indexOf(event.target) + move];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.select();
  });

  model.on("change:html", () => keeper.awaited || draw()); // as when Python sets another model
  draw();
  keeper.sync();
  return () => keeper.close();
}

export default { render };
