import { z } from 'zod';

/** Seconds that an outside bot has to answer. */
export const DEFAULT_TIMEOUT = 10;

export const timeoutSchema = z.number().positive().max(86_400);
