// Runs in the kernel's worker. JupyterLite takes it for Pyodide's own loader, and gets a Python
// that has the course and the kernel already imported.
import { loadPyodide as load } from "./pyodide/pyodide.js";
import createPyodideModule from "./pyodide/pyodide.asm.js";
import { connectToPage } from "./asking.js";
import site from "./site.js";

const at = (name) => new URL(name, import.meta.url).href;
const tell = (text, done) => postMessage({ hmmteach: { text, done } });

async function fetched(pack) {
  const response = await fetch(at(site.packs[pack]));
  if (!response.ok) throw new Error(`${response.url} is missing`);
  const stream = response.body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// An import cannot wait for a promise, so what it finds missing is fetched synchronously.
function fetchedNow(pack) {
  const request = new XMLHttpRequest();
  request.open("GET", at(site.packs[pack]), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${pack} is missing`);
  return request.response;
}

function unpack({ FS }, bytes, folder) {
  let start = bytes.indexOf(10) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)))) {
    const path = `${folder}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, bytes.slice(start, (start += size)), { canOwn: true });
  }
}

// A server that does not know .wasm files gives them a type that streaming refuses.
const streaming = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (source, imports) =>
  (await source).headers.get("Content-Type") === "application/wasm"
    ? streaming(source, imports)
    : WebAssembly.instantiate(await (await source).arrayBuffer(), imports);

async function boot() {
  let steps = 0;
  const step = (result) => (tell("Starting Python…", ++steps / (site.first.length + 4)), result);
  const packs = site.first.map((name) => fetched(name).then(step));
  const pyodide = await load({
    indexURL: at(site.runtime),
    lockFileContents: site.lock,
    createPyodideModule,
  }).then(step);
  const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
  const home = (name) => (name === "published" ? "/published" : packages);
  for (const [i, name] of site.first.entries()) unpack(pyodide, await packs[i], home(name));

  const present = new Set(site.first);
  const install = (module, gunzip) => {
    const name = site.imports[module];
    if (present.has(name)) return;
    tell(`Fetching ${module}, once…`);
    try {
      unpack(pyodide, gunzip(fetchedNow(name)).toJs(), packages);
      present.add(name);
    } finally {
      tell("");
    }
  };
  const globals = pyodide.toPy({ install, modules: Object.keys(site.imports) });
  pyodide.runPython(
    `
    import importlib, sys, zlib
    from pyodide.ffi import JsException

    NOT_FETCHED = (
        "A part of the course could not be downloaded. Check your connection, and run this cell "
        "again. If that does not help, reload the page."
    )

    class OnDemand:
        def find_spec(self, name, path=None, target=None):
            if name in modules:
                try:
                    install(name, lambda data: zlib.decompress(data.to_bytes(), 31))
                except JsException:
                    raise sys.modules["hmmteach.errors"].InputError(NOT_FETCHED) from None
                importlib.invalidate_caches()

    sys.meta_path.insert(0, OnDemand())
    `,
    { globals },
  );
  for (const code of [
    "import pyodide_kernel",
    "import hmmteach.browser; hmmteach.browser.start(pyodide_kernel.ipython_shell)",
    "import hmmteach.views; hmmteach.views.forward",
  ]) {
    step(pyodide.runPython(code, { globals }));
  }
  connectToPage(pyodide);
  tell("");
  return pyodide;
}

const booted = boot();
booted.catch((error) => tell(`Python could not start (${error.message}). Reload the page.`, -1));

export const loadPyodide = () => booted;
