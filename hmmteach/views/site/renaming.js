// JupyterLite renames a file over another without a word. A real server refuses, and Jupyter then
// asks. This is on every page that can rename, the list of files too.
import { started } from "./app.js";
import site from "./site.js";

const { contents } = (await started).serviceManager;
const rename = contents.rename.bind(contents);

contents.rename = async (path, newPath) => {
  // Under another name a notebook opens as plain text, which looks as if it were destroyed.
  if (path.endsWith(".ipynb") && !newPath.endsWith(".ipynb")) throw new Error("A notebook's name must end in .ipynb.");
  const there = await contents.get(newPath, { content: false }).catch(() => null);
  // The site's own copy, which shows where nothing is stored, is nobody's work.
  if (there && path !== newPath && there.last_modified !== site.published) {
    throw Object.assign(new Error(`${newPath} already exists.`), { response: { status: 409 } });
  }
  return rename(path, newPath);
};
