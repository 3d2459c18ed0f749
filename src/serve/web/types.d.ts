// The shapes of the API's replies, beyond those that the HTML report shares.

interface Availability {
  available: boolean;
  reason: string | null;
  workspace: string;
  scope: "read" | "query" | "admin";
  editing: boolean;
  autorun: { pending: boolean; seconds_to_wait: number; failure: string | null };
}

/** What a view is drawn with. `signal` is aborted when the user leaves it. */
interface Visit {
  server: Availability;
  signal: AbortSignal;
  redraw: () => void;
}

interface Config {
  samples: number;
  judge: boolean;
  compare_guides: boolean;
  ablate: boolean;
  autorun: boolean;
  autorun_interval: number;
}

interface Tasks {
  suites: { name: string; cases: number }[];
  guides: string[];
  data_tests: string[];
}

interface ListedRun {
  id: string;
  status: string;
  trigger: string;
  model: string;
  started: string;
  seconds: number;
  suites: string[];
  partial: boolean;
  cases: number;
  skipped: number;
  passed: number;
  graded: number;
  pass_rate: number | null;
  regressed: boolean;
}

interface TrialName {
  suite: string;
  case: string;
  variant: string;
  sample: number;
}

interface Progress {
  status: string;
  done: number;
  total: number;
  failed: number;
  errors: number;
  elapsed: number;
  active: (TrialName & { phase: string })[];
}

interface Point {
  run: string;
  suite: string;
  pass_rate: number | null;
  trigger: string;
  status: string;
  started: string;
}

interface Accuracy {
  history: Point[];
  regressions: Regression[];
}

interface RunDiff extends Comparison {
  earlier: ListedRun;
  later: ListedRun;
  changes: { description: string; diff?: string }[];
  added: string[];
  removed: string[];
}

interface DataTest {
  name: string;
  relation: string;
  passed: boolean;
  failure: string | null;
  columns: string[];
  rows: (string | null)[][];
}

interface Problem {
  line: number | null;
  message: string;
}
