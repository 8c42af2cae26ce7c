import { config } from 'zod';

// Otherwise zod tries `new Function` as the first schema is built, which a strict Content-Security-Policy reports.
config({ jitless: true });
