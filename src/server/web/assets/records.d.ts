// The parts of the API's records that the pages read. Empty fields are left out.

interface Settings {
  name: string;
  state: string;
  stateDetail?: string;
  errorCode?: string;
  tfErrors?: { resourceAddress?: string; errorDescription?: string }[];
  terraformBlueprint?: {
    gitSource?: { repo?: string; directory?: string; ref?: string };
    uploadSource?: { directory?: string };
    inputValues?: Record<string, unknown>;
    externalValues?: Record<string, { deploymentSource: { deployment: string; outputName: string } }>;
  };
  environment?: Record<string, string>;
  labels?: Record<string, string>;
  workerPool?: string;
  commit?: string;
  createTime?: string;
  updateTime?: string;
}

interface Deployment extends Settings {
  lockState: string;
  latestRevision?: string;
  appliedRevision?: string;
  driftCheckInterval?: string;
  drift?: { state: string; preview?: string; resourceCount?: number; checkTime?: string };
}

/** A revision or a preview. */
interface Run extends Settings {
  operation?: string;
  createdBy?: string;
  approvedBy?: string;
  trigger?: { forge?: string; pullRequest?: number; author?: string; url?: string };
  counts?: { add?: number; change?: number; destroy?: number; other?: number; drift?: number };

  deployment?: string;
  previewMode?: string;
  driftCheck?: boolean;

  action?: string;
  reviewed?: string;
  planDigest?: string;
  inFlight?: { address: string; action: string }[];
  applyResults?: { outputs?: Record<string, { value?: unknown; sensitive?: boolean }> };
}

interface Operation {
  name: string;
  done: boolean;
  metadata: { run?: string; step: string; requestedCancellation?: boolean };
}

interface PropertyChange {
  path: string;
  before?: unknown;
  after?: unknown;
  beforeSensitivePaths?: string[];
  afterSensitivePaths?: string[];
}

/** A resource, or its drift. */
interface Resource {
  terraformInfo: { address: string; unit?: string; id?: string };
  intent: string;
  state: string;
  propertyDrifts?: PropertyChange[];
}

/** What stands after `#/` in the address. */
interface Route {
  name: string;
  query: URLSearchParams;
  /** Aborted when the page is left. */
  signal: AbortSignal;
}

type Content = Node | string | false | undefined;
