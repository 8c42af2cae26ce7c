import { impatient } from './impatient.mjs';

export default impatient(1.7);
