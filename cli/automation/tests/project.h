#pragma once

#include <gtest/gtest.h>

#include "core/error.h"
#include "core/tests/support.h"
#include "core/text.h"
#include "db/fossil/tests/synthetic.h"

namespace fossilstat::cli {

// A repository whose one source file, `compiler.env`, sets the variables of toy_worker.cpp, and a corpus of 40
// pipelines beside it. Building runs that file, and writes a script that starts the worker with those variables.
class ToyProject : public testing::Test {
 protected:
  ToyProject() {
    std::filesystem::create_directories(checkout_);
    write_synthetic_archive(folder_ / "game.foz", synthetic_pipelines(40));
    write_file(folder_ / "build.sh",
               ". ./compiler.env\n"
               "{ echo '#!/bin/sh -a'; sed -n /^TOY_/p compiler.env; echo \"exec '$2'\"; } > \"$1/worker\"\n"
               "chmod +x \"$1/worker\"\n");
    write_file(
        folder_ / "fossilstat.toml",
        fmt::format("corpus = 'game.foz'\ndb = 'toy.db'\njobs = 1\nworker = '{0}'\n[build]\n"
                    "configure = ['sh', '-c', 'echo >> \"$0/configured\"', '{{config}}']\n"
                    "command = ['sh', '-e', '{{config}}/build.sh', '{{build}}', '{0}']\nworker = '{{build}}/worker'\n",
                    (program_path().parent_path() / "toy-worker").string()));
    git({"init", "--quiet", "--initial-branch=main"});
  }

  std::string git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "git");
    const CommandResult result =
        run_command({.arguments = arguments, .folder = checkout_, .environment = environment_});
    EXPECT_EQ(result.status, 0) << result.err;
    return std::string(trim(result.out));
  }

  std::string commit(const std::string& message, const std::string& source) const {
    write_file(checkout_ / "compiler.env", source + "\n");
    git({"add", "compiler.env"});
    git({"commit", "--quiet", "--allow-empty", "--message", message});
    return git({"rev-parse", "HEAD"});
  }

  CommandResult fossilstat(const std::vector<std::string>& arguments, int status = 0, Environment more = {}) const {
    more.insert(environment_.begin(), environment_.end());
    CommandResult result = run_fossilstat(checkout_, arguments, more);
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return result;
  }

  // All that a command must leave alone.
  std::string state() const {
    return git({"--no-optional-locks", "status", "--porcelain=2", "--branch"}) + git({"for-each-ref"}) +
           git({"worktree", "list"}) + read_file(checkout_ / ".git/index") + read_file(checkout_ / "compiler.env");
  }

  TemporaryFolder folder_;
  Path checkout_ = folder_ / "my $(checkout)";
  Environment environment_ = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                              {"GIT_CONFIG_NOSYSTEM", "1"},
                              {"GIT_AUTHOR_NAME", "Zoë"},
                              {"GIT_AUTHOR_EMAIL", "zoe@example.com"},
                              {"GIT_AUTHOR_DATE", "1600000000 +0530"},
                              {"GIT_COMMITTER_NAME", "Max"},
                              {"GIT_COMMITTER_EMAIL", "max@example.com"},
                              {"GIT_COMMITTER_DATE", "1700000000 -0800"},
                              {"FOSSILSTAT_CONFIG", folder_ / "fossilstat.toml"}};
};

}  // namespace fossilstat::cli
