// The documents of `sweep`, `search` and `explain`.

/** `numbers` are in base units, if every label is a quantity. */
interface SweepAxis {
  name: string;
  labels: string[];
  numbers: number[] | null;
  unit: string | null;
}

interface SweepPoint {
  name: string;
  varied: Record<string, string | undefined>;
  baseline: number | null;
  result: Result | null;
}

interface Sweep {
  title: string;
  description: string;
  answer: string[];
  notes: string[];
  axes: SweepAxis[];
  scale_axis: string | null;
  scaling: "strong" | "weak";
  /** One for each point. */
  rows: { speedup: number | null; efficiency: number | null; error: string | null }[];
  points: SweepPoint[];
  search: Search | null;
}

interface Candidate {
  name: string;
  points: number[];
  time_s: number;
  same_work_time_s: number;
  error: number;
  nodes: number;
  cost: number | null;
  energy_j: number | null;
  on_front: boolean;
}

/** Its numbers index the candidates. */
interface Verdict {
  goal: string;
  winner: number | null;
  ties: number[];
  repeats: { kind: string; name: string; winner: number | null; changes: boolean; is_tie: boolean }[];
}

interface Search {
  target_time_s: number | null;
  budget: number | null;
  currency: string;
  candidates: Candidate[];
  verdicts: Verdict[];
}

interface Upgrade {
  description: string;
  settings: string[];
  options: Record<string, string>;
  time_s: number;
  speedup: number;
  bottleneck: string;
}

interface Sensitivity {
  key: string;
  value: string;
  reason: string;
  ends: { value: string; time_s: number }[];
}

interface Explanation extends Result {
  answer: string[];
  notes: string[];
  upgrades: Upgrade[];
  combined_upgrades: Upgrade[];
  perfect_network_s: number | null;
  sensitivities: Sensitivity[];
}
