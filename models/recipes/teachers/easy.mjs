import { impatient } from './impatient.mjs';

export default impatient(2.3);
