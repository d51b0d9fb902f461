/**
 * Type-checks a JavaScript library, and writes its declarations.
 * @param {number} rounds
 * @param {any} ts
 * @param {string} standardLibrary
 * @param {string} source
 */
function main(rounds, ts, standardLibrary, source) {
  const files = { 'lib.d.ts': standardLibrary, 'input.js': source };
  let size = 0;
  const host = {
    getSourceFile: (name, target) => files[name] && ts.createSourceFile(name, files[name], target),
    getDefaultLibFileName: () => 'lib.d.ts',
    writeFile: (_, text) => void (size += text.length),
    getCurrentDirectory: () => '',
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    fileExists: (name) => name in files,
    readFile: (name) => files[name],
  };
  const options = { allowJs: true, checkJs: true, declaration: true, outDir: 'out', types: [] };
  let errors = 0;
  for (let round = 0; round < rounds; round++) {
    const program = ts.createProgram(['input.js'], options, host);
    errors += ts.getPreEmitDiagnostics(program).length;
    program.emit();
  }
  return `${errors} errors, ${size} characters`;
}
