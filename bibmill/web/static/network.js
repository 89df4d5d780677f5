// Draws a network, and lets it be moved, zoomed and followed.

const frame = document.querySelector("#network");
const svg = frame.querySelector("svg");
const card = frame.querySelector(".chosen");
const graph = JSON.parse(frame.dataset.graph);
const nodes = graph.nodes.map((node) => ({ ...node, neighbours: new Set() }));
const named = new Map(nodes.map((node) => [node.id, node]));
const links = graph.links.map(([a, b, weight]) => ({ a: named.get(a), b: named.get(b), weight }));
const largest = Math.max(1, ...nodes.map((node) => node.size));
const strongest = Math.max(3, ...links.map((link) => link.weight));
const view = { x: 0, y: 0, scale: 1 };
let chosen = null;

// Fruchterman and Reingold's forces, from a ring on which each group stands together, so a graph always looks the same.
function layOut(aspect) {
  nodes.forEach((node, place) => {
    const angle = (2 * Math.PI * place) / nodes.length;
    const radius = Math.sqrt(nodes.length) * (1 + (place % 3) / 10);
    Object.assign(node, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  });
  for (let heat = 1; heat > 0.005; heat *= 0.98) {
    for (const node of nodes) {
      node.dx = (-0.8 * node.x) / Math.sqrt(aspect);
      node.dy = -0.8 * node.y * Math.sqrt(aspect);
      for (const other of nodes) {
        const x = node.x - other.x, y = node.y - other.y, square = x * x + y * y + 1e-6;
        node.dx += x / square;
        node.dy += y / square;
      }
    }
    for (const { a, b, weight } of links) {
      const x = a.x - b.x, y = a.y - b.y;
      const pull = (Math.hypot(x, y) * (0.4 + weight / strongest)) / Math.sqrt(a.neighbours.size * b.neighbours.size);
      a.dx -= x * pull, a.dy -= y * pull, b.dx += x * pull, b.dy += y * pull;
    }
    for (const node of nodes) {
      const step = Math.min(0.3, heat / Math.hypot(node.dx, node.dy));
      node.x += node.dx * step;
      node.y += node.dy * step;
    }
  }
}

// Stretches the layout over the frame, but a small graph only so far.
function fit() {
  for (const [axis, size, margin] of [["x", svg.clientWidth, 130], ["y", svg.clientHeight, 80]]) {
    const values = nodes.map((node) => node[axis]), low = Math.min(...values), high = Math.max(...values);
    const scale = Math.min((size - margin) / (high - low), 140);
    for (const node of nodes) node[axis] = size / 2 + scale * (node[axis] - (low + high) / 2);
  }
  Object.assign(view, { x: 0, y: 0, scale: 1 });
}

function element(parent, name, attributes) {
  return set(parent.appendChild(document.createElementNS(svg.namespaceURI, name)), attributes);
}

function set(it, attributes) {
  for (const [name, value] of Object.entries(attributes)) it.setAttribute(name, value);
  return it;
}

// Names keep their size at any zoom. Where two would overlap, the larger node has the room.
function draw(focus = chosen) {
  const at = (node) => [view.x + node.x * view.scale, view.y + node.y * view.scale];
  const isNear = (node) => !focus || node === focus || focus.neighbours.has(node);
  for (const { a, b, line } of links) {
    set(line, { d: `M${at(a)}L${at(b)}`, class: !focus ? "" : a === focus || b === focus ? "near" : "far" });
  }
  const taken = [];
  for (const node of nodes.toSorted((a, b) => (b === focus) - (a === focus) || b.size - a.size)) {
    const [x, y] = at(node), below = y + node.radius + 12;
    const overlaps = ([left, line, width]) => Math.abs(left - x) < (width + node.width) / 2 + 4 && Math.abs(line - below) < 14;
    const isShown = isNear(node) && !taken.some(overlaps);
    if (isShown) taken.push([x, below, node.width]);
    set(node.dot, { cx: x, cy: y, class: isNear(node) ? "" : "far" });
    set(node.text, { x, y: below, visibility: isShown ? "visible" : "hidden" });
  }
}

function choose(node) {
  chosen = node;
  card.hidden = !node;
  draw();
  if (!node) return;
  card.querySelector("h3").textContent = node.title;
  card.querySelector("p").textContent = node.about;
  const link = ([textContent, href]) => Object.assign(document.createElement("a"), { className: "button", textContent, href });
  card.querySelector(".buttons").replaceChildren(...node.pages.map(link));
}

function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
  Object.assign(view, { x: x + (view.x - x) * factor, y: y + (view.y - y) * factor, scale: view.scale * factor });
  draw();
}

for (const link of links) {
  link.a.neighbours.add(link.b);
  link.b.neighbours.add(link.a);
  const stroke = link.a.colour === link.b.colour ? link.a.colour : "#aab4bf";
  link.line = element(svg, "path", { stroke, "stroke-width": 0.8 + (4.5 * link.weight) / strongest });
}
for (const node of nodes) {
  node.radius = (4 + 11 * Math.sqrt(node.size / largest)) * (svg.clientWidth < 500 ? 0.65 : 1);
  node.dot = element(svg, "circle", { r: node.radius, fill: node.colour, tabindex: 0, role: "button", "aria-label": node.label });
  element(node.dot, "title", {}).textContent = node.title;
  node.dot.addEventListener("focus", () => choose(node));
  node.dot.addEventListener("keydown", (event) => event.key === "Enter" && card.querySelector("a")?.click());
  node.dot.addEventListener("pointerenter", () => draw(node));
  node.dot.addEventListener("pointerleave", () => draw());
}
for (const node of nodes) {
  node.text = element(svg, "text", {});
  node.text.textContent = node.label.length > 32 ? `${[...node.label].slice(0, 30).join("")}…` : node.label;
  node.width = node.text.getComputedTextLength();
}

let dragged = null; // where the pointer was last
svg.addEventListener("pointerdown", (event) => {
  dragged = event;
  if (!event.target.matches("circle")) choose(null);
});
addEventListener("pointermove", (event) => {
  if (!dragged) return;
  view.x += event.clientX - dragged.clientX;
  view.y += event.clientY - dragged.clientY;
  dragged = event;
  draw();
});
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (dragged = null));
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  const box = svg.getBoundingClientRect();
  zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1, event.clientX - box.left, event.clientY - box.top);
}, { passive: false });
for (const button of frame.querySelectorAll(".zoom button")) button.onclick = () => zoom(Number(button.value));

new ResizeObserver(() => {
  layOut(svg.clientWidth / svg.clientHeight);
  fit();
  draw();
}).observe(frame);
