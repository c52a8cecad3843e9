# Debian's pkg-config files for glslang leave libraries out, so they are named here. The optional ones were merged into
# libglslang in later versions.
glslang_deps = [dependency('SPIRV-Tools', required: get_option('tests'), disabler: true)]
foreach name : ['glslang', 'SPIRV', 'glslang-default-resource-limits']
  glslang_deps += cpp.find_library(name, required: get_option('tests'), disabler: true)
endforeach
foreach name : ['MachineIndependent', 'GenericCodeGen', 'OSDependent', 'OGLCompiler']
  glslang_deps += cpp.find_library(name, required: false)
endforeach

builtin_proof_deps = [builtin_dep, rdna_emulator_dep, vulkan_compiler_dep, glslang_deps]
builtin_proof_lib = static_library(
  'builtin-proof',
  'compare.cpp',
  'declarations.cpp',
  'draw.cpp',
  'expressions.cpp',
  'formats.cpp',
  'glsl.cpp',
  'groups.cpp',
  'launch.cpp',
  'lavapipe_device.cpp',
  'lavapipe_pipeline.cpp',
  'lavapipe_run.cpp',
  'random_program.cpp',
  'random_stages.cpp',
  'rasteriser.cpp',
  'reduce.cpp',
  'scene.cpp',
  'tessellator.cpp',
  'trial.cpp',
  cpp_args: [
    '-DPROOF_SHADERS="@0@"'.format(meson.current_source_dir() / 'shaders'),
    # glslang is built without the type information that this check links against.
    '-fno-sanitize=vptr',
  ],
  dependencies: builtin_proof_deps,
  build_by_default: false,
)
builtin_proof_dep = declare_dependency(link_with: builtin_proof_lib, dependencies: builtin_proof_deps)

prove = executable('prove', 'prove.cpp', dependencies: [builtin_proof_dep, options_dep], override_options: test_options)
