// What passes between the stages before the rasteriser.
#define WORDS Words { uint word; uint list[4]; }
#define fill(words, seed) words.word = (seed); words.list = uint[]((seed) * 3u, (seed) ^ 0x5555u, 9u, ~(seed))
#define digest(words) ((((words.word * 5u + words.list[0]) * 5u + words.list[1]) * 5u + words.list[2]) * 5u + words.list[3])
