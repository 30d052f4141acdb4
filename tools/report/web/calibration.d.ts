// The documents of `validate` and `calibrate`.

interface Score {
  rows: number;
  median_error: number;
  p90_error: number;
  worst_error: number;
  bias: number;
  coverage: number;
}

/** One that has a refusal has none of the fields after it. */
interface Comparison {
  workload: string;
  options: Record<string, string>;
  settings: string[];
  file: string;
  line: number;
  trace: string;
  measured_s: number;
  refusal?: string;
  predicted_s: number;
  error: number;
  low_s: number;
  high_s: number;
  inside: boolean;
  slow: boolean;
  bottleneck: string;
}

interface HealthFinding {
  rows: number[];
  cause: string;
  suspects: { fault: string; setting: string; test: string }[];
}

interface Validation {
  platform: string;
  fitted: boolean;
  summary: Score;
  files: { path: string; kind: string; left_out: string[]; summary: Score }[];
  rows: Comparison[];
  health?: { healthy: boolean; findings: HealthFinding[] } | null;
}

interface FittedValue {
  key: string;
  status: string;
  start: string;
  value: string;
  low: string;
  high: string;
  start_number: number;
  number: number;
  uncertainty: number;
  note: string;
  far_below: boolean;
}

interface Calibration extends Validation {
  output: string;
  values: FittedValue[];
  measurements: number;
  before: Validation;
}
