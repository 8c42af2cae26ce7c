import { impatient } from './impatient.mjs';

export default impatient(3);
