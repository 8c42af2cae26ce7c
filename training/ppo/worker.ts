import { parentPort, workerData } from 'node:worker_threads';
import { type Assignment, carryOut, type Request, Shards } from './shards.js';

const shards = await Shards.create(workerData as Assignment);
parentPort?.on('message', (request: Request) => parentPort?.postMessage(carryOut(shards, request)));
parentPort?.postMessage([]);
