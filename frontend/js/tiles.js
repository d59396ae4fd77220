// Lays over a page's picture those tiles of its IIIF image service that are in sight.

const SETTLE_MS = 80;
const MOST_REQUESTS = 4;

// `info` is the service's description, and `explain` is told why a tile did not come.
export function layTiles({ stage, image, service, info, explain }) {
  const layer = Object.assign(document.createElement("span"), { className: "tiles", ariaHidden: "true" });
  const [{ width: tilePx, scaleFactors }] = info.tiles;
  // By address. One that failed stays, empty, so that it is not asked for again while in sight.
  const tiles = new Map();
  const readyScales = new Set();
  let requests = 0;
  let timer;

  function* inSight() {
    const [frame, page] = [stage.getBoundingClientRect(), image.getBoundingClientRect()];
    const neededPx = Math.min(page.width * devicePixelRatio, info.width);
    if (!stage.matches(".is-zoomed") || neededPx <= image.naturalWidth) return;
    const scale = scaleFactors.findLast((factor) => info.width / factor >= neededPx);
    const [side, zoom] = [tilePx * scale, page.width / info.width];
    const start = (offset) => Math.max(Math.floor(offset / zoom / side), 0) * side;
    const right = Math.min((frame.right - page.left) / zoom, info.width);
    const bottom = Math.min((frame.bottom - page.top) / zoom, info.height);
    for (let y = start(frame.top - page.top); y < bottom; y += side) {
      for (let x = start(frame.left - page.left); x < right; x += side) {
        const [w, h] = [Math.min(side, info.width - x), Math.min(side, info.height - y)];
        const size = [Math.ceil(w / scale), Math.ceil(h / scale)];
        yield [`${service}/${[x, y, w, h]}/${size}/0/default.jpg`, { x, y, w, h, scale }];
      }
    }
  }

  function draw(bitmap, { x, y, w, h }) {
    const canvas = Object.assign(document.createElement("canvas"), { width: bitmap.width, height: bitmap.height });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    const [across, down] = [(px) => `${(100 * px) / info.width}%`, (px) => `${(100 * px) / info.height}%`];
    Object.assign(canvas.style, { left: across(x), top: down(y), width: across(w), height: down(h) });
    return layer.appendChild(canvas);
  }

  async function load(url, tile) {
    tiles.set(url, tile);
    requests += 1;
    try {
      const response = await fetch(url);
      if (response.ok) {
        tile.canvas = draw(await createImageBitmap(await response.blob()), tile);
        readyScales.add(tile.scale);
      } else if (response.headers.has("Retry-After")) {
        await new Promise((resolve) => setTimeout(resolve, 1000 * response.headers.get("Retry-After")));
        tiles.delete(url);
      } else {
        // The others would fail alike, each after as long a wait.
        if (!readyScales.has(tile.scale)) for (const other of inSight()) tiles.set(...other);
        explain((await response.json()).detail);
      }
    } catch {
      explain("The page's detail could not be fetched.");
    }
    requests -= 1;
    update();
  }

  function update() {
    const wanted = new Map(inSight());
    for (const [url, tile] of wanted) {
      // The first of a scale may wait for the page to be decoded, and more would only hold threads.
      if (!tiles.has(url) && requests < (readyScales.has(tile.scale) ? MOST_REQUESTS : 1)) load(url, tile);
    }
    layer.ariaBusy = requests > 0;
    // Until all have come, those of the last scale are better than none.
    if (requests) return;
    for (const [url, { canvas }] of tiles) {
      if (wanted.has(url)) continue;
      canvas?.remove();
      tiles.delete(url);
    }
  }

  function updateSoon() {
    clearTimeout(timer);
    timer = setTimeout(update, SETTLE_MS);
  }

  image.after(layer);
  stage.addEventListener("scroll", updateSoon);
  const resizes = new ResizeObserver(updateSoon);
  for (const element of [stage, image]) resizes.observe(element);
}
