import { DOCUMENT_LIMIT } from '../../io/documents.js';

/** What one request may ask for. `GET /v1/agents` states these to clients. */
export const LIMITS = {
  /** After decompression. */
  bodyBytes: DOCUMENT_LIMIT,
  positions: 1000,
  /** Summed over the positions of a request. */
  playouts: 300_000,
} as const;

/** How long a search or an analysis may take, its wait for a thread included. */
export const SEARCH_SECONDS = 30;

/** The deepest request, a batch, nests five lists and objects. */
export const MAX_DEPTH = 16;
