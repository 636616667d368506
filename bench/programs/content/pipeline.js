import { pipeline } from "node:stream/promises";
import { pieces } from "./pieces.js";

await pipeline(pieces, process.stdout);
