// Reading and changing a notebook's cells, apart from their outputs.

// The cells' text. Outputs alone are no edit, so that a lesson that was only run can be updated.
export const textOf = (cells) => JSON.stringify(cells.map(({ source }) => source));
export const typed = ({ model }) => textOf(model.sharedModel.cells);

// Each cell as it is in a file.
export function cellsOf({ model }) {
  return model.sharedModel.cells.map((cell) => ({
    id: cell.getId(),
    cell_type: cell.cell_type,
    source: cell.getSource(),
    metadata: cell.getMetadata(),
    attachments: cell.getAttachments?.(), // pictures that were pasted into a note
  }));
}

// A file may hold a cell's text as a list of lines.
export const cellsIn = (file) => file.cells.map((cell) => ({ ...cell, source: [cell.source].flat().join("") }));

// `theirs`, with what `ours` has changed since `base`. Where both changed a cell, theirs stays.
export function merged(base, ours, theirs) {
  const find = (cells, { id }) => cells.find((cell) => cell.id === id);
  const isUnchanged = (cell) => {
    const before = find(base, cell);
    return before?.source === cell.source && before.cell_type === cell.cell_type;
  };
  const cells = [];
  for (const cell of theirs) {
    if (!isUnchanged(cell)) cells.push(cell);
    else if (find(ours, cell)) cells.push(find(ours, cell));
  }
  let next = 0; // the place after the last of our cells that is in the list
  for (const cell of ours) {
    if (find(cells, cell)) next = cells.indexOf(find(cells, cell)) + 1;
    else if (!isUnchanged(cell)) cells.splice(next++, 0, cell);
  }
  return cells;
}

// Only what differs is changed, so the other cells keep their outputs, and the person their place.
export function replaceCells({ model }, cells) {
  const notebook = model.sharedModel;
  const isSame = (cell, wanted) => cell.getId() === wanted.id && cell.cell_type === wanted.cell_type;
  for (let index = notebook.cells.length - 1; index >= 0; index--) {
    if (!cells.some((wanted) => isSame(notebook.cells[index], wanted))) notebook.deleteCell(index);
  }
  cells.forEach((wanted, index) => {
    const now = notebook.cells.findIndex((cell) => isSame(cell, wanted));
    if (now < 0) return notebook.insertCell(index, wanted);
    if (now !== index) notebook.moveCell(now, index);
    const cell = notebook.cells[index];
    if (cell.getSource() === wanted.source) return;
    if (wanted.attachments) cell.setAttachments(wanted.attachments);
    cell.setSource(wanted.source);
  });
  // Jupyter adds an empty cell whenever a notebook has none.
  if (notebook.cells.length > cells.length) notebook.deleteCellRange(cells.length, notebook.cells.length);
}
