// Questions about the files that Jupyter's `contents` holds.

export const exists = (contents, path) => contents.get(path, { content: false }).then(Boolean, () => false);

// Whether an open document's file was written since this tab last read or wrote it.
export async function hasChangedElsewhere(contents, context) {
  const { last_modified } = await contents.get(context.path, { content: false });
  return last_modified !== context.contentsModel.last_modified;
}
