# Each folder becomes one archive. Stages with one base name form a pipeline.
sample_themes = {
  'geometry': [
    'dual_quaternion_skinning.comp',
    'foliage.vert', 'foliage.frag',
    'frustum_culling.comp',
    'shadow_caster.vert',
    'skinning.vert', 'skinning.frag',
    'terrain_normals.comp',
  ],
  'lighting': [
    'cascaded_shadows.vert', 'cascaded_shadows.frag',
    'deferred.vert', 'deferred.frag',
    'light_culling.comp',
    'parallax.vert', 'parallax.frag',
    'pbr.vert', 'pbr.frag',
    'probe_irradiance.comp',
    'soft_shadows.vert', 'soft_shadows.frag',
    'toon.vert', 'toon.frag',
    'water.vert', 'water.frag',
  ],
  'packed': [
    'bc4_decode.comp',
    'block_matching.comp',
    'int8_convolution.comp',
    'png_predictors.comp',
    'rgb_to_hsv.comp',
    'varint_decode.comp',
    'vertex_decompression.comp',
    'yuv_to_rgb.comp',
  ],
  'parallel': [
    'bitonic_sort.comp',
    'bounding_box.comp',
    'fragment_sort.comp',
    'matrix_multiply.comp',
    'merge_path.comp',
    'prefix_sum.comp',
    'radix_scatter.comp',
    'softmax.comp',
    'subgroup_sum.comp',
  ],
  'post': [
    'ambient_occlusion.vert', 'ambient_occlusion.frag',
    'depth_of_field_setup.comp',
    'edge_antialiasing.vert', 'edge_antialiasing.frag',
    'gaussian_blur.comp',
    'luminance_histogram.comp',
    'reflections.vert', 'reflections.frag',
    'temporal_resolve.vert', 'temporal_resolve.frag',
    'tonemap.vert', 'tonemap.frag',
  ],
  'primitives': [
    'billboards.vert', 'billboards.geom', 'billboards.frag',
    'cube_shadow.vert', 'cube_shadow.geom',
    'terrain.vert', 'terrain.tesc', 'terrain.tese', 'terrain.frag',
  ],
  'simulation': [
    'bvh_traversal.comp',
    'bytecode_interpreter.comp',
    'distance_field.vert', 'distance_field.frag',
    'hash_lookup.comp',
    'mandelbrot.comp',
    'n_body.comp',
    'particles.comp',
  ],
}

glslang = find_program('glslangValidator')
pack_samples = executable('pack-samples', 'pack_samples.cpp', dependencies: fossil_dep)

# Compiling GLSL takes far longer than packing, so it depends on nothing but its sources.
sample_archives = []
foreach theme, shaders : sample_themes
  modules = []
  foreach shader : shaders
    modules += custom_target(
      input: theme / shader,
      output: shader + '.spv',
      depfile: shader + '.d',
      command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
    )
  endforeach
  sample_archives += custom_target(
    input: modules,
    output: theme + '.foz',
    command: [pack_samples, '@OUTPUT@', '@INPUT@'],
    build_by_default: true,
    install: true,
    install_dir: data_folder / 'samples',
  )
endforeach
alias_target('sample-archives', sample_archives)

install_subdir('gl', install_dir: data_folder / 'samples')
