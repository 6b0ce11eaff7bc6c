// Offers to put back a deleted cell. One stray key can delete one, each edit is saved at once, and
// Jupyter's own undo ends with the tab.
import { cellsOf } from "./cells.js";
import { Notice } from "./notice.js";
import { Shelf } from "./shelf.js";

const LONGEST_QUOTE = 50; // characters
const withoutSpaces = (text) => text.replace(/\s/g, "");

export class DeletedCells {
  constructor(panel, isActive) {
    Object.assign(this, { panel, isActive });
    this.shelf = new Shelf(panel, "deleted");
    this.deleted = this.shelf.read() ?? []; // each `cell`, with the id of the one that was `above` it
    this.notice = new Notice(panel, "hmm-deleted", { "Put back": () => this.putBack(), OK: () => this.keep([]) });
    this.acceptCells();
    // Later, since Jupyter also deletes a cell as the first half of splitting it or changing its type.
    panel.model.contentChanged.connect(() => (this.timer ??= setTimeout(() => this.look())));
    this.look();
  }

  // Take the cells as they are now for the starting point.
  acceptCells() {
    this.cells = cellsOf(this.panel);
  }

  look() {
    this.timer = null;
    if (this.panel.isDisposed) return;
    const before = this.cells;
    this.acceptCells();
    const ids = new Set(this.cells.map(({ id }) => id));
    const places = before.map((cell, index) => ({ cell, above: before[index - 1]?.id }));
    const gone = this.isActive() ? places.filter(({ cell }) => !ids.has(cell.id)) : [];
    if (!gone.length && !this.deleted.length) return;
    // Nothing is lost if the text is in other cells, as after a paste, a merge or an undo.
    const text = withoutSpaces(this.cells.map(({ source }) => source).join(""));
    this.keep([...gone, ...this.deleted].filter(({ cell }) => !text.includes(withoutSpaces(cell.source))));
  }

  keep(deleted) {
    this.deleted = deleted;
    if (deleted.length) {
      this.shelf.write(deleted);
      this.notice.show(whatWasDeleted(deleted));
    } else {
      this.shelf.clear();
      this.notice.hide();
    }
  }

  // The latest first, so that each finds the cell that was above it.
  putBack() {
    const { content, model } = this.panel;
    for (const { cell, above } of this.deleted) {
      const ids = model.sharedModel.cells.map((one) => one.getId());
      let index = ids.length; // if the cell that was above it has gone too
      if (!above) index = 0;
      else if (ids.includes(above)) index = ids.indexOf(above) + 1;
      model.sharedModel.insertCell(index, { ...cell, id: ids.includes(cell.id) ? undefined : cell.id });
      content.activeCellIndex = index;
    }
    this.keep([]);
    content.scrollToItem(content.activeCellIndex).catch(() => {});
  }
}

function whatWasDeleted(deleted) {
  const [line] = deleted[0].cell.source.trim().split("\n");
  const start = line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line;
  if (deleted.length === 1) return `A cell was deleted. It starts with “${start}”.`;
  return `${deleted.length} cells were deleted. One of them starts with “${start}”.`;
}
