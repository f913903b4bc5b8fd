// The plots of a series of the recorder's, which an incident and the servos' health both show.

import { Plot } from "./plot.js";

const CURVES = {
  positions: { title: "Angle in degrees, and its goal (dashed)", least: 10, dashed: "goals" },
  loads: { title: "Load in per cent", least: 20, shown: (share) => 100 * Math.abs(share) },
  temperatures: { title: "Heat in °C", least: 10 },
  volts: { title: "Supply in volts", least: 1 },
};

/** Puts a plot of each named curve in `container`. `onTime` hears of the second that a pointer is at. */
export function plotsIn(container, names, onTime) {
  const plots = names.map((name) => new Plot(CURVES[name].title, CURVES[name].least));
  container.append(...plots.map(({ element }) => element));
  for (const plot of onTime ? plots : []) {
    plot.element.onpointerdown = plot.element.onpointermove = (event) => event.buttons && onTime(plot.timeAt(event));
  }

  /** Draws the `joints` of a series, by their places in it. */
  return (series, joints, cursor) => names.forEach((name, index) => {
    const { dashed, shown = Number } = CURVES[name];
    const line = (curve, joint) => ({
      joint,
      dashed: curve === dashed,
      values: series[curve][joint].map((value) => (value === null ? null : shown(value))),
    });
    const lines = [name, dashed].filter(Boolean).flatMap((curve) => joints.map((joint) => line(curve, joint)));
    plots[index].draw([series.t[0], series.t.at(-1)], series.t, lines, cursor);
  });
}
