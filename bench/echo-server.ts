// The baseline of bench/server.ts: a bare express route that sends its body back.
import type { AddressInfo } from 'node:net';
import express from 'express';

const server = express()
  .post('/v1/act', express.json(), (request, response) => void response.json(request.body))
  .listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
