// Runs in the browser after the page, and replaces it with a list of what is wrong with it.
const faults = [];
const slack = 2;
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map(
    (text) => ({name: text.textContent, box: text.getBoundingClientRect()}));
  labels.forEach(({name, box}, at) => {
    if (box.left < frame.left - slack || box.right > frame.right + slack ||
        box.top < frame.top - slack || box.bottom > frame.bottom + slack) {
      faults.push(`${svg.parentNode.id}: '${name}' is cut off`);
    }
    for (const other of labels.slice(0, at)) {
      if (Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left) > slack &&
          Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top) > slack) {
        faults.push(`${svg.parentNode.id}: '${name}' overlaps '${other.name}'`);
      }
    }
  });
}
if (document.documentElement.scrollWidth > window.innerWidth) faults.push("the page is too wide");
const measured = {
  faults,
  tags: [...new Set([...document.body.querySelectorAll("*")].map((node) => node.localName))],
  scripts: document.scripts.length,
  figures: [...document.querySelectorAll("figure")].map((figure) => figure.id),
  cells: [...document.querySelectorAll("td")].map((cell) => cell.textContent),
};
document.documentElement.textContent = `measured:${encodeURIComponent(JSON.stringify(measured))}`;
