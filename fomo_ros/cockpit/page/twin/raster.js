// A depth buffer in plain JavaScript, so that solids hide each other without a graphics card.

/** A patch of the screen. A corner is [x, y, nearness], and nearness is linear across a face. */
export class Raster {
  #canvas = document.createElement("canvas");
  #memory = new ArrayBuffer(0);
  #width = 0;
  #height = 0;
  #pixels;
  #nearness;

  clear(width, height) {
    const count = width * height;
    if (this.#memory.byteLength < 8 * count) this.#memory = new ArrayBuffer(12 * count);
    [this.#width, this.#height] = [width, height];
    this.#pixels = new Uint32Array(this.#memory, 0, count).fill(0);
    this.#nearness = new Float32Array(this.#memory, 4 * count, count).fill(0);
  }

  /** Paint a convex face where nothing is nearer. */
  fill(corners, colour) {
    const [pixels, nearness, packed] = [this.#pixels, this.#nearness, pack(colour)];
    this.#spans(corners, (from, to, near, slope) => {
      for (let at = from; at < to; at++, near += slope) {
        if (near > nearness[at]) {
          nearness[at] = near;
          pixels[at] = packed;
        }
      }
    });
  }

  /** Mix a colour half and half into whatever has been painted behind a face. */
  tint(corners, colour) {
    const half = (packed) => (packed >>> 1) & 0x7f7f7f;
    const [pixels, nearness, added] = [this.#pixels, this.#nearness, half(pack(colour))];
    this.#spans(corners, (from, to, near, slope) => {
      for (let at = from; at < to; at++, near += slope) {
        if (pixels[at] && near > nearness[at]) pixels[at] = 0xff000000 | (half(pixels[at]) + added);
      }
    });
  }

  picture() {
    const bytes = new Uint8ClampedArray(this.#memory, 0, 4 * this.#pixels.length);
    Object.assign(this.#canvas, { width: this.#width, height: this.#height });
    this.#canvas.getContext("2d").putImageData(new ImageData(bytes, this.#width), 0, 0);
    return this.#canvas;
  }

  #spans(corners, paint) {
    const heights = corners.map(([, y]) => y);
    const last = Math.min(Math.round(Math.max(...heights)), this.#height);
    for (let row = Math.max(Math.round(Math.min(...heights)), 0); row < last; row++) {
      let left = Infinity, right = -Infinity, leftNear = 0, rightNear = 0;
      for (let corner = 0; corner < corners.length; corner++) {
        const a = corners[corner], b = corners[(corner + 1) % corners.length];
        const share = (row + 0.5 - a[1]) / (b[1] - a[1]);
        if (!(share >= 0 && share <= 1)) continue;
        const x = a[0] + share * (b[0] - a[0]), near = a[2] + share * (b[2] - a[2]);
        if (x < left) { left = x; leftNear = near; }
        if (x > right) { right = x; rightNear = near; }
      }
      const from = Math.max(Math.round(left), 0), to = Math.min(Math.round(right), this.#width);
      const slope = (rightNear - leftNear) / (right - left), start = row * this.#width;
      if (from < to) paint(start + from, start + to, leftNear + (from + 0.5 - left) * slope, slope);
    }
  }
}

function pack(colour) {
  const [red, green, blue] = colour.map((part) => Math.min(part, 255));
  return 0xff000000 | (blue << 16) | (green << 8) | red;
}
