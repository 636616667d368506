#!/usr/bin/env node
import { cli } from "./dist/cli.js";

await cli.main();
