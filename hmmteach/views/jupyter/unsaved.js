// A copy of a notebook's cells in the browser's own storage, from an edit until it is in the file.
// It outlives a tab that is closed too soon, and a server that has stopped.
const RECOVERED =
  "**You typed this earlier, and it was not saved.** The notebook has changed since then, so it was " +
  "not put back in its place. Copy what you need, and then delete this cell.";

// The cells' text. Outputs alone are no edit, so that a lesson that was only run can be updated.
export const typed = ({ model }) => JSON.stringify([...model.cells].map((cell) => cell.sharedModel.getSource()));

export class Unsaved {
  constructor(panel) {
    this.panel = panel;
    this.keptUnder = null;
  }

  // Two servers can have one address, one after the other, and the same names in different folders.
  get key() {
    const { baseUrl, serverRoot } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const place = [new URL(baseUrl, location.href).pathname, serverRoot, this.panel.context.path];
    return `hmmteach unsaved ${JSON.stringify(place)}`;
  }

  // `known` lists what the file may hold, each as `typed` gives it.
  keep(known) {
    const cells = this.panel.model.sharedModel.cells.map((cell) => ({
      id: cell.getId(),
      cell_type: cell.cell_type,
      source: cell.getSource(),
      metadata: cell.getMetadata(),
    }));
    this.forget();
    try {
      localStorage.setItem((this.keptUnder = this.key), JSON.stringify({ known, cells }));
    } catch {} // the browser has no storage, and Jupyter still asks before the tab is closed
  }

  forget() {
    try {
      if (this.keptUnder) localStorage.removeItem(this.keptUnder);
    } catch {}
    this.keptUnder = null;
  }

  // Bring back what an earlier visit left. It never replaces a text that that visit did not see.
  restore() {
    let left = null;
    try {
      left = JSON.parse(localStorage.getItem(this.key));
    } catch {}
    if (!left) return;
    this.keptUnder = this.key;
    const { sharedModel } = this.panel.model;
    if (left.known.includes(typed(this.panel))) return replaceCells(sharedModel, left.cells);
    const seen = new Set([...JSON.parse(left.known[0]), ...JSON.parse(typed(this.panel))]);
    const lost = left.cells.filter(({ source }) => source.trim() && !seen.has(source));
    const quoted = lost.map(({ source }) => source.replace(/^/gm, "    "));
    if (lost.length) sharedModel.insertCell(0, { cell_type: "markdown", source: [RECOVERED, ...quoted].join("\n\n") });
  }
}

// A cell that is still there keeps its outputs.
function replaceCells(notebook, cells) {
  cells.forEach((wanted, index) => {
    const now = notebook.cells.findIndex((cell) => cell.getId() === wanted.id && cell.cell_type === wanted.cell_type);
    if (now < 0) return notebook.insertCell(index, wanted);
    if (now !== index) notebook.moveCell(now, index);
    if (notebook.cells[index].getSource() !== wanted.source) notebook.cells[index].setSource(wanted.source);
  });
  if (notebook.cells.length > cells.length) notebook.deleteCellRange(cells.length, notebook.cells.length);
}
