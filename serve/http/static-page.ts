import express, { type RequestHandler } from 'express';
import { packageFile } from '../../io/package-files.js';

/** The page loads nothing from elsewhere, and has no inline script or style. */
const POLICY = "default-src 'self'; base-uri 'none'";

/** Serves the built page, and passes on every request that is for none of its files. */
export function staticPage(): RequestHandler {
  const serveFile = express.static(packageFile('dist', 'play', 'page'), {
    setHeaders(response) {
      response.setHeader('Content-Security-Policy', POLICY);
      response.setHeader('X-Content-Type-Options', 'nosniff');
    },
    acceptRanges: false,
  });
  return (request, response, next) => {
    // These guard writes, of which there are none, and a failed one would be an error of express's own making.
    if (request.headers['if-match'] ?? request.headers['if-unmodified-since']) next();
    else serveFile(request, response, next);
  };
}
