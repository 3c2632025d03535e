#include "os/linux/cgroup.hpp"

#include <cstdio>

namespace gyre::os {

std::string read_small_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(4096, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

std::vector<std::string> cgroup_folders(std::string_view controller) {
  const std::string name(controller);
  const std::string lines = read_small_file("/proc/self/cgroup");
  std::string mount = "/sys/fs/cgroup";
  std::string group;
  // A line is "ID:CONTROLLERS:PATH". Version 2 names none, and has those that version 1 does not.
  for (std::size_t at = 0, end = 0; (end = lines.find('\n', at)) != lines.npos; at = end + 1) {
    const std::size_t list = lines.find(':', at) + 1;
    const std::size_t path = lines.find(':', list) + 1;
    if (list == 0 || path == 0 || path > end) break;
    const std::string controllers = "," + lines.substr(list, path - list - 1) + ",";
    const bool named = controllers.contains("," + name + ",");
    if (named || controllers == ",,") group = lines.substr(path, end - path);
    if (named) {
      mount += "/" + name;
      break;
    }
  }
  std::vector<std::string> folders;
  for (; group.size() > 1 && group.front() == '/'; group.resize(group.rfind('/'))) {
    folders.push_back(mount + group + "/");
  }
  folders.push_back(mount + "/");
  return folders;
}

}  // namespace gyre::os
