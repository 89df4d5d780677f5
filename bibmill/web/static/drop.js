// Loads the files that are dropped on any page, or chosen, and shows the load's events.

const dialog = document.querySelector("#loading");
const [heading, bar, status, buttons] = ["h2", "progress", "p", "form"].map((it) => dialog.querySelector(it));

async function load(files, options = {}) {
  if (!files.length) return;
  const body = new FormData();
  for (const file of files) body.append("files", file);
  for (const option of Object.entries(options)) body.append(...option);
  heading.textContent = `Loading ${files.length === 1 ? files[0].name : `${files.length} files`}`;
  bar.hidden = false;
  buttons.hidden = true;
  show({ text: "Sending" });
  if (!dialog.open) dialog.showModal();

  let last = {};
  try {
    for await (last of events(await fetch(dialog.dataset.action, { method: "POST", body }))) show(last);
  } catch {
    // The browser does not say why.
  }
  if (last.outcome === "loaded") return location.assign(dialog.dataset.then);
  heading.textContent = last.outcome ? "Nothing was loaded" : "The load did not answer";
  if (!last.outcome) {
    show({ text: "Check that bibmill serve is still running, and drop files, not a folder. Inputs shows what is loaded." });
  }
  bar.hidden = true;
  buttons.hidden = false;
  const wouldGarble = last.remedy === "encoding" && files.length > 1; // an encoding holds for all files of a load
  if (wouldGarble) status.append("\nDrop that file by itself to choose its encoding, and the others after it.");
  for (const button of buttons.querySelectorAll("[data-remedy]")) {
    button.hidden = wouldGarble || button.dataset.remedy !== last.remedy;
    button.onclick = () => load(files, { ...options, [last.remedy]: button.value });
  }
  if (!dialog.open) dialog.showModal();
}

async function* events(response) {
  if (!response.ok) {
    const remedy = response.status === 413 ? "Load files of this size with bibmill load." : "";
    return yield { outcome: "failed", text: `${response.statusText}. ${remedy}` };
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function show({ text, share }) {
  status.textContent = text;
  share ? (bar.value = share) : bar.removeAttribute("value");
}

document.querySelector("#files")?.addEventListener("change", ({ target }) => {
  load([...target.files]);
  target.value = "";
});

for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop" && !(dialog.open && buttons.hidden)) load([...event.dataTransfer.files]);
  });
}
