import { COUNT, item } from "./items.js";

// Reading a character makes V8 join the pieces of the path, which anything that writes it must also pay for.
const emit = ({ path }) => path.charCodeAt(0);
for (let index = 0; index < COUNT; index++) await emit(item(index));
