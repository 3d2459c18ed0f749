// The shapes that src/report/view_json.cpp writes.

type Verdict = "pass" | "fail" | "error" | "skipped" | "pending";
type Child = Node | string | number | false | null | undefined | Child[];
/** Gives a case's trials, or else why they cannot be shown. */
type TrialSource = (suite: string, id: string) => Promise<Trial[] | string>;

interface Rate {
  pass_rate: number | null;
  low: number | null;
  high: number | null;
}

interface Usage {
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
  cache_saving: number | null;
}

interface RunHeader {
  id: string;
  status: string;
  trigger: string;
  model: string;
  fingerprint: string;
  commit: string | null;
  started: string;
  seconds: number;
  samples: number;
  threshold: number | null;
  usage: Usage;
  replay_of: string | null;
  judge_model: string | null;
  data_changed: string[];
  partial: boolean;
  pruned: boolean;
  resumable: boolean;
  experiment: boolean;
  guides: { name: string; tokens: number }[];
  stop_reason?: string | null;
  notes?: string[];
}

interface Comparison {
  subject: string;
  kind: string;
  with: string;
  without: string;
  effect: number | null;
  low: number | null;
  high: number | null;
  p_value: number | null;
  pairs: number;
  unpaired: number;
  passed_without: number;
  gained: string[];
  lost: string[];
}

interface Share {
  fraction: number;
  covered: string[];
  uncovered: string[];
}

interface Regression {
  run: string;
  suite: string;
  reference: string;
  median: number;
  explanation: string[];
}

interface Cause {
  kind: string;
  confirmed: boolean;
  summary?: string;
}

interface CaseRow {
  id: string;
  question: string;
  class: string;
  verdict: Verdict;
  by_variant: Verdict[];
  samples_passed: number;
  samples_graded: number;
  checks: { name: string; verdict: Verdict }[];
  lucky: boolean;
  witness?: string;
  causes: Cause[];
  reason?: string;
  /** Why the first variant that ended in an error did. */
  error?: string;
}

interface MovedPart {
  row: string | null;
  column: string | null;
  total: boolean;
  before: string | null;
  after: string | null;
  change: string;
}

/** Without evidence, it has only its case. */
interface MovedValue {
  case: string;
  before?: string | null;
  after?: string;
  change?: string;
  remarks?: string[];
  parts?: MovedPart[];
}

interface MovedValues {
  unrecorded: number;
  moved: MovedValue[];
}

interface RunView {
  run: RunHeader;
  tally: { passed: number; failed: number; errors: number; skipped: number; pending: number };
  variants: (Rate & { name: string; model: string })[];
  comparisons: Comparison[];
  coverage: Share & { layers: Record<string, Share> };
  causes: (Cause & { cases: string[]; guide: string | null })[];
  regressions: Regression[];
  gates: { verdict: Verdict; text: string }[];
  baseline?: {
    run: string;
    headline: string;
    dropped: boolean;
    broken: { id: string; confirmed: boolean }[];
    changes?: string[];
    values: MovedValues;
  };
  suites: (Rate & { name: string; ref: string; cases: CaseRow[] })[];
}

interface Turn {
  question: number;
  text: string;
  reasoning: string;
  calls: { name: string; arguments: string }[];
  outputs: string[];
}

interface Trial {
  suite: string;
  case: string;
  variant: string;
  sample: number;
  verdict: Verdict;
  answer: string;
  queries: string[];
  checks: { type: string; verdict: Verdict; detail: string; difference: string; reference: string }[];
  causes: Cause[];
  witness: string | null;
  turns: Turn[];
  judge_turns: Turn[];
  follow_ups?: { question: string; answer: string }[];
  log?: { stage: string; text: string; error: string }[];
  captures?: { table: string; rows: number; rows_kept: number }[];
  reused: boolean;
  usage: Usage;
  seconds: number;
}
