// These reach the public declarations, so they use no type of Node's or of hono's.

export interface Rejection {
  readonly reject?: boolean | number;
  readonly keep?: number;
}

export interface Answer {
  /** Null for "none of these". */
  readonly label: string | null;
  readonly probabilities: Readonly<Record<string, number>>;
}

/** An InputError is the sender's fault, and its message goes to them. Any other error is the server's. */
export type Outcome = Answer | { readonly error: Error };

/** All that the server knows of a classifier. */
export interface Served {
  readonly classes: readonly string[];
  /** Whether an answer depends on the other images of its call. */
  readonly transductive: boolean;
  /** It throws an InputError for a rejection that it cannot apply, even when there are no images. */
  classifyEach(images: readonly Uint8Array[], rejection: Rejection): Promise<readonly Outcome[]>;
}

export interface Uploads {
  readonly images: readonly Uint8Array[];
  /** Their names, where they came in a form. */
  readonly files?: readonly string[];
}

/** A change resolves once it is stored. One that fails has changed nothing. */
export interface Editor {
  addClass(name: string, uploads: Uploads): Promise<void>;
  /** An image that the class has already is not stored again. */
  addExamples(name: string, uploads: Uploads): Promise<void>;
  removeExamples(name: string, uploads: Uploads): Promise<void>;
  renameClass(name: string, to: string): Promise<void>;
  removeClass(name: string): Promise<void>;
}

export interface Access {
  readonly token: string;
  /** The server listens on loopback, so an edit that names another host has come by DNS rebinding. */
  readonly loopback: boolean;
}

export interface Limits {
  /** Of one request. Past it the answer is 413. */
  readonly bodyBytes: number;
  /** In one request. Past it the answer is 413. */
  readonly images: number;
  /** Of all the requests that are not yet answered. Past it the answer is 503. */
  readonly queuedBytes: number;
  /** In all the requests that are not yet answered. Past it the answer is 503. */
  readonly queuedImages: number;
  /** Of the largest image of each request that is not yet answered, summed. Past it the answer is 503. */
  readonly queuedPixels?: number;
}

export type Handler = (request: Request) => Promise<Response>;

/** Only true lets a request in. A Response is sent as it is, and anything else gets 403. */
export type Authorize = (request: Request) => boolean | Response | Promise<boolean | Response>;

export interface HandlerSettings {
  readonly limits: Required<Limits>;
  /** How many pixels the decoder will hold of an image. */
  pixelsOf(image: Uint8Array): Promise<number>;
  /** How many calls the classifier is given at once. */
  readonly lanes: number;
  readonly version: string;
  /** Hears of the server's own faults, whose details no client is told. */
  readonly onFault: (error: unknown) => void;
  /** Fits the message of an InputError for a client. */
  readonly reword?: (message: string) => string;
  readonly prefix?: string;
  readonly authorize?: Authorize;
  readonly editing?: Access & { readonly editor: Editor };
}

/** The body of `GET /classes`, and of the answer to an edit. */
export interface Description {
  readonly classes: readonly string[];
  /** Whether a bare `?reject` has a threshold to apply. */
  readonly canReject: boolean;
  readonly transductive: boolean;
  readonly editable: boolean;
  /** Whether the request that asked would be let in to edit. */
  readonly authorized: boolean;
  readonly limits: Limits;
}
