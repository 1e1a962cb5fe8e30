// The document that render/review/html.cc puts into the page.

interface PagePlan {
  title: string;
  timestamp: string;
  workspace: string;
  /** Indexes into `plans`: those that are applied before it. */
  needs: number[];
  cautions: string[];
}

interface PageChange {
  /** "destroy", "replace", "create" and so on. */
  effect: string;
  /** An index into `plans`. */
  plan: number;
  /** An index into `blocks`. An output has none. */
  block?: number;
  name: string;
  note: string;
  /** Whole lines. The first column holds "+", "-", "~" or a space. */
  diff: string;
}

/** A resource block of which an instance changes. */
interface PageBlock {
  name: string;
  /** Empty for the root module. */
  module: string;
  /** Indexes into `blocks`. */
  needs: number[];
}

interface PageData {
  plans: PagePlan[];
  /** The most harmful first. */
  changes: PageChange[];
  blocks: PageBlock[];
}
