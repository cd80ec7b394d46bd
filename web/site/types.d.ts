// The types of polyaspect.js. docs/analyze.md says what each field means.

export type Polarity = "positive" | "negative" | "neutral";
export type Action = "OUTPUT" | "SHIFT" | "REDUCE";

/** The offsets count Unicode code points, so the span's text is `[...text].slice(start, end)`. */
export interface Span {
  start: number;
  end: number;
}

export interface Term extends Span {
  text: string;
  score: number;
  category: string;
  polarity: Polarity;
  confidence: number;
}

export interface Aspect extends Span {
  aspect: string;
  score: number;
  /** This is null if the text does not discuss the aspect. */
  polarity: Polarity | null;
  confidence: number | null;
  probabilities: Record<Polarity, number>;
  evidence: [start: number, end: number][];
  /** An aspect that the caller named has a result here for each sentence that discusses it. */
  mentions?: Aspect[];
}

export interface Word extends Span {
  text: string;
  head?: number | null;
  relation?: string;
}

/** One decision of TAN. Its ranges count the words of the sentence, and not code points. */
export interface Step {
  action: Action;
  probabilities: Record<Action, number>;
  legal: Action[];
  candidate: Span;
  roots?: number[];
  next_relation?: { group: string[]; probability: number };
}

export interface Judgement {
  aspect: string;
  term: Span | null;
  /** The words that were judged in the aspect's place. */
  stand_in?: Span;
  score: number;
  keep_probabilities: number[];
  kept: boolean[];
  logits: [positive: number, negative: number, neutral: number];
}

export interface Sentence extends Span {
  words: Word[];
  steps: Step[];
  judgements: Judgement[];
  /** The probability of each domain, going by this sentence alone. */
  domains: Record<string, number>;
}

export interface Analysis {
  text: string;
  domain: string | null;
  terms: Term[];
  aspects: Aspect[];
  /** The sentences in a script that the model cannot read. */
  unreadable?: [start: number, end: number][];
  /** The trace of each sentence. It is present only with the option `trace`. */
  sentences?: Sentence[];
}

export interface Options {
  /** Categories or phrases to judge, in place of the detected categories. */
  aspects?: string[];
  /** The kind of review. By default the model finds it. */
  domain?: string;
  trace?: boolean;
  /** The URL of a model file. It must have the same origin as the page or as polyaspect.js. */
  model?: string;
  backend?: "auto" | "cpu" | "webgpu";
}

/** Analyses a text in a worker. The first call loads the model. */
export function analyze(text: string, options?: Options): Promise<Analysis>;

declare global {
  interface HTMLElementTagNameMap {
    "polyaspect-demo": HTMLElement;
  }
}
