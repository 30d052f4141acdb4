// The JSON that pages are drawn from. The manual describes each command's document.

type Dimension = "count" | "number" | "fraction" | "size" | "bandwidth" | "time" | "speed" | "frequency";

interface WorkloadFigure {
  name: string;
  label: string;
  dimension: Dimension;
  unit: number;
}

/** What every page gets: see page.cpp. */
interface PageData {
  document: unknown;
  command: string;
  version: string;
  licences: string;
  glossary: {
    workloads: Record<string, { figures: WorkloadFigure[]; options: string[] } | undefined>;
    causes: Record<string, string | undefined>;
  };
}

interface TimeShare {
  name: string;
  time_s: number;
}
interface LeanedOn {
  key: string;
  value: string;
  reason: string;
  share: number;
}

interface Result {
  workload: string;
  platform: string;
  classes: string[];
  device: string;
  library: string;
  placement: string;
  ranks: number;
  nodes: number;
  ranks_per_node: number;
  threads: number;
  jitter: number;
  skew_s: number;
  options: Record<string, string>;
  settings: string[];
  time_s: number;
  time_covers: string;
  over_seeds: { seeds: number; mean_s: number; least_s: number; most_s: number };
  interval?: { low_s: number; high_s: number; confidence: number } | null;
  messages: number;
  bytes: number;
  phases: TimeShare[];
  critical_path: TimeShare[];
  bottleneck: string;
  algorithms: { collective: string; algorithm: string; detail: string }[];
  assumptions: LeanedOn[];
  iterations?: number;
  code?: string;
  trace?: TraceReport;
  /** The workload's figures. */
  [figure: string]: unknown;
}

interface TraceReport {
  file: string;
  format: string;
  has_times: boolean;
  recorded_time_s: number;
  activities: { name: string; predicted_s: number; recorded_s: number }[];
  unsupported: Record<string, number>;
}

/** One replay in detail: see detail_json.cpp. */
interface Detail {
  time_s: number;
  ranks: number;
  timeline: Timeline | null;
  traffic: Traffic;
  kinds: { kind: string; load: Load }[];
  nodes: LinkMap[];
  fabric: LinkMap;
}

/** Times are in ticks. A list of five numbers holds each phase's share, in thousandths. */
interface Timeline {
  tick_s: number;
  /** Of the ranks that have a row. */
  stride: number;
  collectives: string[];
  /** For each piece: its length, its phase or mixture, and its collective counted from 1. */
  rows: { rank: number; ticks: number[]; phases: (number | number[])[]; collectives: number[] }[];
  bin_s: number;
  bins: number[][];
  path: Stretch[];
}

interface Stretch {
  from: number;
  to: number;
  end: number;
  steps: number;
  causes: Record<string, number>;
}

/** The cells are by sender, then receiver. */
interface Traffic {
  ranks_per_group: number;
  groups: number;
  messages: number[];
  bytes: number[];
}

interface Load {
  name: string;
  bytes: number;
  bandwidth_bytes_per_s: number | null;
  utilisation: number;
  links: number;
  mean_utilisation: number;
}
interface Wire {
  from: number;
  to: number;
  kind: string;
  forward: Load;
  backward: Load;
}
interface Box {
  name: string;
  kind: string;
  level: number;
  count: number;
}
interface LinkMap {
  name: string;
  boxes: Box[];
  wires: Wire[];
}
