export {
  type EvalSpec as Exam,
  evalSpecSchema as examSchema,
  EVALUATION_FILE as GRADE_FILE,
  finishRun,
  readEvalResult as readGrade,
} from './evaluation.js';
