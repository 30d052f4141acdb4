// The part of d3 version 5 that the pages use. Debian 12 packages no types for it.

declare namespace d3 {
  interface Scale {
    (value: number): number;
    invert(position: number): number;
    domain(): number[];
    domain(ends: number[]): Scale;
    range(): number[];
    range(ends: number[]): Scale;
    nice(count?: number): Scale;
    ticks(count?: number): number[];
  }
  function scaleLinear(): Scale;
  function scaleLog(): Scale;

  interface Selection {
    call(behaviour: Axis | Brush): Selection;
  }
  function select(element: Element): Selection;
  function clientPoint(container: Element, event: MouseEvent): [number, number];

  interface Axis {
    tickValues(values: number[]): Axis;
    tickFormat(format: (value: number) => string): Axis;
    tickSize(pixels: number): Axis;
    tickPadding(pixels: number): Axis;
  }
  function axisBottom(scale: Scale): Axis;
  function axisLeft(scale: Scale): Axis;

  interface Brush {
    extent(corners: [number, number][]): Brush;
    touchable(is: boolean): Brush;
    on(type: "brush" | "end", listener: () => void): Brush;
  }
  function brush(): Brush;
  const event: { selection: [number, number][] };

  interface Line {
    (points: [number, number][]): string;
    curve(curve: object): Line;
  }
  function line(): Line;
  const curveLinear: object;
  const curveStepAfter: object;

  interface SymbolPath {
    (): string;
    type(shape: object): SymbolPath;
    size(area: number): SymbolPath;
  }
  function symbol(): SymbolPath;
  const symbolCircle: object;
  const symbolSquare: object;
  const symbolTriangle: object;
  const symbolDiamond: object;
  const symbolCross: object;

  function interpolateYlOrRd(share: number): string;
  function interpolateViridis(share: number): string;

  function range(start: number, stop?: number, step?: number): number[];
  function bisectRight(sorted: ArrayLike<number>, value: number): number;
  function sum<Item>(items: Item[], value?: (item: Item) => number): number;
  function mean<Item>(items: Item[], value?: (item: Item) => number): number | undefined;
  function max<Item>(items: Item[], value?: (item: Item) => number): number | undefined;
  function min<Item>(items: Item[], value?: (item: Item) => number): number | undefined;
}
