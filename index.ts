// The library. Everything else in the package may change without notice.

export { type ResumeOptions, type RunOptions, resume, run } from './agent/run.ts';
export type { RunStatus } from './agent/status.ts';
export { type UpdateRequest, update } from './agent/update.ts';
export type { RunResult } from './report/run-schema.ts';
export type { TaskInput } from './report/task-schema.ts';
export { EnvironmentError, InputError } from './tools/base/errors.ts';
export type { ToolOptions } from './tools/base/options.ts';
export { survey } from './tools/code/survey/survey.ts';
export type { SurveyReport } from './tools/code/survey/survey-schema.ts';
export { conform } from './tools/conform/conform.ts';
export type { ConformReport } from './tools/conform/conform-schema.ts';
export { type VerifyReport, verify } from './tools/gate/verify.ts';
export { grade } from './tools/grade/grade.ts';
export type { GradeReport } from './tools/grade/grade-schema.ts';
export { hunt } from './tools/hunt/hunt.ts';
export type { HuntReport } from './tools/hunt/hunt-schema.ts';
export { check } from './tools/search/check.ts';
export type { CheckReport } from './tools/search/check-schema.ts';
export type { UpdateReport } from './tools/update/update-schema.ts';
