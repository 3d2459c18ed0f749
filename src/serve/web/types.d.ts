// The shapes of the API's replies, beyond those that the HTML report shares.

type Visit = import("./visit.js").Visit;

interface Availability {
  available: boolean;
  reason: string | null;
  agent: "built-in" | "outside" | "recording" | null;
  workspace: string;
  /** Differs once a file that defines the workspace has changed. */
  revision: string;
  scope: "read" | "query" | "write" | "admin";
  editing: boolean;
  autorun: {
    on: boolean;
    interval: number;
    pending: boolean;
    seconds_to_wait: number;
    run: string | null;
    failure: string | null;
  };
}

interface Config {
  samples: number;
  judge: boolean;
  compare_guides: boolean;
  compare_docs: boolean;
  ablate: boolean;
}

interface Tasks {
  suites: { name: string; cases: number }[];
  guides: string[];
  data_tests: string[];
}

interface Definition {
  tasks: Tasks;
  config: Config;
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
  ranks_guides: boolean;
  experiment: boolean;
}

interface TrialName {
  suite: string;
  case: string;
  variant: string;
  sample: number;
}

interface ActiveTrial extends TrialName {
  phase: string;
  silent_seconds: number;
  retry?: { seconds_to_wait: number; reason: string | null };
}

interface Progress {
  status: string;
  done: number;
  total: number;
  failed: number;
  errors: number;
  elapsed: number;
  cancellable: boolean;
  last_error: string | null;
  active: ActiveTrial[];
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
  only_earlier: string[];
  only_later: string[];
  values: MovedValues;
}

interface DataTest {
  name: string;
  relation: string;
  passed: boolean;
  error: string | null;
  failure: string | null;
  columns: string[];
  rows: (string | null)[][];
}

interface Problem {
  line: number | null;
  message: string;
}

interface OnDisk {
  text: string;
  version: string;
  diff: string;
}

interface Upload {
  upload_id: string;
  name: string;
  fingerprint: string | null;
  owner: string;
  status: "open" | "complete";
  size: number;
  part_size: number;
  parts: number;
  received: number[];
  started: string;
  expires: string;
  suites: string[];
  other_files: string[];
  other_file_count: number;
}

interface SuiteReview {
  errors: string[];
  warnings: string[];
}

interface UploadedSuite extends SuiteReview {
  name: string;
  text: string;
  cases: number;
  on_disk: OnDisk | null;
}

interface ListedDraft {
  folder: "guides" | "evals";
  name: string;
  revision: string;
}

interface DraftedCase {
  id: string;
  question: string;
  tags: string[];
  text: string;
}

/** A guide's has `on_disk`, and a suite's has `cases`. */
interface Draft {
  text: string;
  version: string;
  on_disk?: OnDisk | null;
  cases?: DraftedCase[];
}
