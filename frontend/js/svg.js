// Draws over pictures of pages, in fractions of the page.

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export const shape = (name, attributes = {}) => set(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);

export const sides = ([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 });
