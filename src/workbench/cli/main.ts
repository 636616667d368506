import { cli } from "./cli.ts";

void cli.main();
