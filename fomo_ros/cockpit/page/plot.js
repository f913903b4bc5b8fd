// A line plot against time, with a colour for each joint.

import { make } from "./dom.js";

const COLOURS = ["#ff8a80", "#7ee29b", "#82b4ff", "#f3b74f", "#d2a8ff", "#4fd1c5", "#e6ebf2"];
const HEIGHT = 84; // pixels
const MARGIN = { left: 34, top: 6, bottom: 16 };

export const colourOf = (joint) => COLOURS[joint % COLOURS.length];

export function swatch(joint) {
  const element = make("i", { className: "swatch" });
  element.style.background = colourOf(joint);
  return element;
}

export class Plot {
  #canvas;
  #least;
  #span = [0, 1];

  /** Its scale spans at least `least`, so that noise does not look like news. */
  constructor(title, least) {
    this.#least = least;
    this.#canvas = make("canvas", { role: "img", ariaLabel: title });
    this.element = make("figure", { className: "plot" }, make("figcaption", {}, title), this.#canvas);
  }

  /** The second at which a pointer is. */
  timeAt({ clientX }) {
    const [{ left, width }, [first, last]] = [this.#canvas.getBoundingClientRect(), this.#span];
    return first + ((last - first) * (clientX - left - MARGIN.left)) / (width - MARGIN.left);
  }

  /** Each line has `values` for `times` (null leaves a gap), its `joint`, and may be `dashed`. */
  draw(span, times, lines, cursor = null) {
    const [canvas, [first, last], width] = [this.#canvas, (this.#span = span), this.#canvas.clientWidth];
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [low, high] = this.#range(lines.flatMap(({ values }) => values).filter(Number.isFinite));
    const x = (time) => MARGIN.left + ((width - MARGIN.left - 1) * (time - first)) / (last - first);
    const y = (value) => MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (high - value)) / (high - low);
    const stroke = (colour, points, dashes = []) => {
      pen.beginPath();
      points.forEach((point, index) => point && (points[index - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
      pen.strokeStyle = colour;
      pen.setLineDash(dashes);
      pen.stroke();
    };

    Object.assign(pen, { font: "10px system-ui, sans-serif", fillStyle: "#93a1b5", textAlign: "right" });
    for (const value of [low, (low + high) / 2, high]) {
      stroke("#2c3746", [[x(first), y(value)], [x(last), y(value)]]);
      pen.fillText(value.toFixed(high - low < 10 ? 1 : 0), MARGIN.left - 4, y(value) + 3);
    }
    for (const [time, side] of [[first, "left"], [last, "right"]]) {
      pen.textAlign = side;
      pen.fillText(`${Math.round(time)} s`, x(time), HEIGHT - 3);
    }
    if (first < 0 && last > 0) stroke("#ff7b72", [[x(0), y(low)], [x(0), y(high)]]);
    if (cursor !== null) stroke("#e6ebf2", [[x(cursor), y(low)], [x(cursor), y(high)]]);
    pen.lineWidth = 1.5;
    for (const { values, joint, dashed } of lines) {
      stroke(colourOf(joint), values.map((value, index) => Number.isFinite(value) && [x(times[index]), y(value)]), dashed ? [3, 3] : []);
    }
  }

  #range(values) {
    const [low, high] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0] ?? 0));
    const spare = Math.max(this.#least - (high - low), 0) / 2;
    return low >= 0 && low < spare ? [0, this.#least] : [low - spare, high + spare];
  }
}
