// A copy of a notebook's cells in the browser's own storage, from an edit until it is in the file.
// It outlives a tab that is closed too soon, and a server that has stopped.
import { cellsOf, replaceCells, typed } from "./cells.js";
import { Notice } from "./notice.js";
import { Shelf } from "./shelf.js";

const RECOVERED =
  "**You typed this earlier, and it was not saved.** The notebook has changed since then, so it was " +
  "not put back in its place. Copy what you need, and then delete this cell.";
const WHERE_IT_IS = "Some text that you typed could not be saved in its cell. It is in a new cell at the top.";

export class Unsaved {
  constructor(panel) {
    this.panel = panel;
    this.shelf = new Shelf(panel, "unsaved");
    this.notice = new Notice(panel, "hmm-recovered", {
      "Show it": () => panel.content.scrollToItem(0).finally(() => this.notice.hide()),
      OK: () => this.notice.hide(),
    });
  }

  // `known` lists what the file may hold, each as `typed` gives it.
  keep(known) {
    // Pictures could fill the storage, and then the text would not be kept.
    const cells = cellsOf(this.panel).map(({ attachments, ...cell }) => cell);
    this.shelf.write({ known, cells });
  }

  forget() {
    this.shelf.clear();
  }

  // Bring back what an earlier visit left. It never replaces a text that that visit did not see.
  restore() {
    const left = this.shelf.read();
    if (!left) return;
    if (left.known.includes(typed(this.panel))) replaceCells(this.panel, left.cells);
    else this.quote(left.cells, left.known[0]);
  }

  // Put at the top those of `cells` that were edited since `saved`, and are not in the notebook.
  quote(cells, saved) {
    const seen = new Set([...JSON.parse(saved), ...JSON.parse(typed(this.panel))]);
    const lost = cells.filter(({ source }) => source.trim() && !seen.has(source));
    if (!lost.length) return;
    const quoted = lost.map(({ source }) => source.replace(/^/gm, "    "));
    this.panel.model.sharedModel.insertCell(0, { cell_type: "markdown", source: [RECOVERED, ...quoted].join("\n\n") });
    this.notice.show(WHERE_IT_IS);
  }
}
