import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import express, { type RequestHandler } from 'express';
import { packageFile } from '../../io/package-files.js';

const FOLDER = packageFile('dist', 'play', 'page');
const ASSETS = join(FOLDER, 'assets');

/** The page loads nothing from elsewhere, and has no inline script or style. */
const PAGE_POLICY = "default-src 'self'; base-uri 'none'";
/** A link to a game whose `#` a chat program has dropped or escaped. */
const LOST_LINK = /^\/(?:%23)?((?:seed|vs|rules)=[^/]*|table(?:=\d+)?)$/;

/** Serves the built page, and passes on every request that is for none of its files. */
export function staticPage(): RequestHandler {
  const serveFile = express.static(FOLDER, {
    setHeaders(response, path) {
      response.setHeader('Content-Security-Policy', PAGE_POLICY);
      response.setHeader('X-Content-Type-Options', 'nosniff');
      // An asset's name changes with its content.
      if (dirname(path) === ASSETS) response.setHeader('Cache-Control', 'max-age=31536000, immutable');
      else
        response.setHeader(
          'ETag',
          `"${createHash('sha256').update(readFileSync(path)).digest('base64url')}"`,
        );
    },
    // These go by size and time, which two builds can share: npm and container images fix the times of files.
    etag: false,
    lastModified: false,
    acceptRanges: false,
  });
  return (request, response, next) => {
    const link = request.method === 'GET' && LOST_LINK.exec(request.path);
    if (link) response.redirect(`./#${link[1]}`);
    // Whatever kept the file from being served, such as a failed `If-Match`, is no fault of the server.
    else serveFile(request, response, () => next());
  };
}
