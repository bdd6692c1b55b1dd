import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { resolveInside } from '../base/files.ts';
import { listFiles } from '../base/folder.ts';
import { type Binding, loadBinding } from '../conform/binding/binding.ts';
import { configBeside, configNamed } from '../spec/sources.ts';
import { BINDING_FILE } from './request.ts';

/** The binding, once it is known to name files of the spec folder alone. */
export async function bindingIn(folder: string): Promise<Binding> {
  const binding = await loadBinding(join(folder, BINDING_FILE));
  for (const file of [binding.spec, binding.config ?? binding.spec]) resolveInside(folder, file);
  return binding;
}

/** The folder's one module, or its one module with a configuration, or else the one that the binding names. */
export async function specIn(folder: string): Promise<string> {
  const files = await listFiles(folder);
  const modules = files.filter((file) => file.endsWith('.tla'));
  if (modules.length === 0) throw new InputError('The spec folder has no .tla file yet');
  const configured = modules.filter((file) => files.includes(configBeside(file)));
  const [only, other] = configured.length > 0 ? configured : modules;
  return only && !other ? join(folder, only) : (await bindingIn(folder)).spec;
}

/** The configuration that a path in the folder, or a label, stands for. */
export async function configIn(folder: string, spec: string, name: string): Promise<string> {
  return resolveInside(folder, await configNamed(spec, name, resolveInside(folder, name.replace(/^spec\//, ''))));
}
