// Runs a wasm32-unknown-unknown program, which has no output but its exit code.
WebAssembly.instantiate(require("fs").readFileSync(process.argv[2]))
  .then(({ instance }) => process.exit(instance.exports.main(0, 0)));
