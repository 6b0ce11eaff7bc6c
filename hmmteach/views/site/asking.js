// Runs in the kernel's worker, and asks the page for what requests.js answers. Python cannot wait
// for a promise, so each question is a synchronous request that the service worker passes on.
const ENDPOINT = new URL("../api/drive", import.meta.url);
const FIRST_LOOK_MS = 1000; // so that a quick cell, or a slider, never pays for a look at Stop
const LOOK_EVERY_MS = 250;
const SIGINT = 2;

function askPage({ FS, ERRNO_CODES }, data) {
  let reply;
  try {
    const request = new XMLHttpRequest();
    request.open("POST", ENDPOINT, false);
    request.send(JSON.stringify({ data, browsingContextId: self.name }));
    reply = JSON.parse(request.responseText);
  } catch {
    reply = { errno: "EIO" };
  }
  if (reply.errno) throw new FS.ErrnoError(ERRNO_CODES[reply.errno]);
  return reply.value;
}

// JupyterLite mounts its drive later. Then send its requests to our handler.
function takeOverDrive({ FS, ERRNO_CODES }, ask) {
  const { mount, lookupNode } = FS;
  let drive = null;
  FS.mount = (type, ...rest) => {
    if (type.API) {
      drive = type;
      drive.API.request = ask;
    }
    return mount(type, ...rest);
  };
  // Emscripten remembers for ever that a file exists, but another tab may have removed it.
  FS.lookupNode = (parent, name) => {
    const nextId = FS.nextInode;
    const node = lookupNode(parent, name);
    const wasRemembered = node.id < nextId;
    if (parent.mount.type === drive && wasRemembered && !drive.API.lookup(drive.realPath(node)).ok) {
      FS.destroyNode(node);
      throw new FS.ErrnoError(ERRNO_CODES.ENOENT);
    }
    return node;
  };
}

// While it runs, Python reads a signal from this buffer. That is meant to be memory shared with the
// page, which browsers allow only with headers that most hosts do not send. So reading it asks.
function obeyStop(pyodide, ask) {
  let since = Infinity;
  let nextLook = Infinity;
  addEventListener("message", () => {
    since = Date.now();
    nextLook = since + FIRST_LOOK_MS;
  });
  pyodide.setInterruptBuffer({
    get 0() {
      if (Date.now() < nextLook) return 0;
      const isStopped = ask({ method: "stopped", data: { since } });
      if (isStopped) since = Date.now();
      nextLook = Date.now() + LOOK_EVERY_MS;
      return isStopped ? SIGINT : 0;
    },
    set 0(_) {},
  });
}

// The worker has a name only if a service worker is there to pass its requests on.
export function connectToPage(pyodide) {
  const ask = (request) => askPage(pyodide, request);
  const succeeds = (method) => (path) => {
    try {
      if (self.name) ask({ method, path });
      return true;
    } catch {
      return false;
    }
  };
  pyodide.registerJsModule("hmmteach_page", { lock: succeeds("lock"), unlock: succeeds("unlock") });
  if (!self.name) return;
  takeOverDrive(pyodide, ask);
  obeyStop(pyodide, ask);
}
