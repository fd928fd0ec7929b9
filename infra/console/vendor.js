// All that the console imports from libraries. `make console` bundles it.
import htm from "htm";
import { h } from "preact";
import "uplot/dist/uPlot.min.css";

export { effect, signal } from "@preact/signals";
export { render } from "preact";
export { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
export { default as uPlot } from "uplot";
export const html = htm.bind(h);
